#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
    float a = intBitsToFloat(v[8]), b = intBitsToFloat(v[9]);
    precise float d = 1.0;
    if (a >= b) { d = a - b; v[10] = 1; }
    v[gl_LocalInvocationIndex] = floatBitsToInt(d);
}
