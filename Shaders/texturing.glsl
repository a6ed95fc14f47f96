// What the texturing kernels share. They read the layouts of the module ScanloomTexturing, whose CPU
// twins give the reasons for each rule.

struct Pose {
  mat3 rotation;
  vec3 translation;
};

struct Camera {
  Pose cameraFromMesh;
  vec2 focal;
  vec2 center;
};

vec3 moved(Pose pose, vec3 point) { return pose.rotation * point + pose.translation; }

vec2 spotOf(Camera camera, vec3 local) { return local.xy / local.z * camera.focal + camera.center; }

// A long line of workgroups is folded into rows.
uint workgroupNumber() { return gl_WorkGroupID.y * 32768u + gl_WorkGroupID.x; }
