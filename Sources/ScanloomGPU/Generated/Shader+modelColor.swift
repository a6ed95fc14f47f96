// Made by `make shaders` from Shaders/modelColor.frag (0aea757728c86b51).
// swift-format-ignore-file

extension Shader {
  package static let modelColor = Shader(
    name: "modelColor", threadsPerGroup: [1, 1, 1],
    base64: """
      AwIjBwAAAQALAAgADQAAAAAAAAARAAIAAQAAAAsABgABAAAAR0xTTC5zdGQuNDUwAAAAAA4AAwAAAAAAAQAAAA8ABwAE
      AAAABAAAAG1haW4AAAAACQAAAAsAAAAQAAMABAAAAAcAAAADAAMAAgAAAMIBAAAFAAQABAAAAG1haW4AAAAABQAEAAkA
      AABjb2xvcgAAAAUABAALAAAAc2hhZGUAAABHAAQACQAAAB4AAAAAAAAARwAEAAsAAAAeAAAAAAAAABMAAgACAAAAIQAD
      AAMAAAACAAAAFgADAAYAAAAgAAAAFwAEAAcAAAAGAAAABAAAACAABAAIAAAAAwAAAAcAAAA7AAQACAAAAAkAAAADAAAA
      IAAEAAoAAAABAAAABwAAADsABAAKAAAACwAAAAEAAAA2AAUAAgAAAAQAAAAAAAAAAwAAAPgAAgAFAAAAPQAEAAcAAAAM
      AAAACwAAAD4AAwAJAAAADAAAAP0AAQA4AAEA
      """,
    metal: """
      #include <metal_stdlib>
      #include <simd/simd.h>

      using namespace metal;

      struct modelColor_out
      {
          float4 color [[color(0)]];
      };

      struct modelColor_in
      {
          float4 shade [[user(locn0)]];
      };

      fragment modelColor_out modelColor(modelColor_in in [[stage_in]])
      {
          modelColor_out out = {};
          out.color = in.shade;
          return out;
      }
      """)
}
