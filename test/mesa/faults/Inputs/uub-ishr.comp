#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint v[]; };

void main() {
    int16_t x = int16_t(v[8]) >> 1;
    v[gl_LocalInvocationIndex] = x < int16_t(-3) ? 5u : v[9];
}
