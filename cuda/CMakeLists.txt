add_subdirectory(runtime)
add_subdirectory(matmul)
add_subdirectory(mlp)
