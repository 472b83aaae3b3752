#version 450
layout(binding = 0) buffer Data { uint v[]; };
layout(location = 0) flat in uint index;

void main() {
    v[index] = 1u;
    if (gl_FragCoord.x < 4.0)
        discard;
    v[index] = 2u;
}
