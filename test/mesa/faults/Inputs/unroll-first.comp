#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint v[]; };

void main() {
    uint sum = 0u, i = v[8];
    while (++i < 3u)
        sum += v[16u + i];
    v[gl_LocalInvocationIndex] = sum;
}
