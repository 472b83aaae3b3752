#version 450
layout(local_size_x = 8) in;
struct Light { vec3 colour; float unused; float power; };
layout(std430, binding = 0) buffer Lights { uint count; Light lights[]; };
void main() {
    float twice = lights[gl_LocalInvocationIndex].power * 2.0;
    lights[gl_LocalInvocationIndex].power = twice;
}
