#include "adapter.h"
void nt_write_gtest(nir_shader *shader, const nt_value *options) {
    nt_refuse("no gtest yet");
}
