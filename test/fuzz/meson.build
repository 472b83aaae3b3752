# run.sh links it with libFuzzer. It is compiled here so that it cannot rot.
static_library('text-fuzzer', 'text_fuzzer.c', dependencies: internal_dep)
