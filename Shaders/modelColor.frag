#version 450
// The colour that the corners give.

layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 color;

void main() {
  color = shade;
}
