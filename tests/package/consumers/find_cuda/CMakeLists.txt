cmake_minimum_required(VERSION 3.10)
project(old CXX)
find_package(CUDA REQUIRED)
find_package(texprobe REQUIRED)
cuda_add_executable(old ../old.cu)
target_link_libraries(old texprobe::legacy)

# A target that does not link it is built as before.
cuda_add_executable(unrelated unrelated.cu)
