#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
    int sum = 0;
    for (precise float x = 1024.0; x < 1024.3; x += 0.1)
        sum += v[8];
    v[gl_LocalInvocationIndex] = sum;
}
