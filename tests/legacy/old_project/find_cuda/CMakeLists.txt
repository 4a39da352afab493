cmake_minimum_required(VERSION 3.10)
project(old C CXX)
find_package(CUDA REQUIRED)
set(CUDA_NVCC_FLAGS -arch=sm_30) # over whatever the user gave
cuda_add_executable(old ../main.c ../bind.cpp ../kernel.cu)
