add_room(passes HOT LIBRARIES PkgConfig::libhwy)
# SSSE3 and AVX-512's later extensions add compile time and nothing that these kernels use.
target_compile_definitions(tensorscope_passes PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL)")
# With its own vectoriser on, GCC keeps weights between iterations, which pushes the sums out of registers.
set_source_files_properties(blur/blur_simd.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
