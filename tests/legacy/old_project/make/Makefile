# nvcc by its absolute path, GPUs that are long gone, and a link by gcc.
NVCC = $(CUDA_HOME)/bin/nvcc
CPPFLAGS = -I$(CUDA_TARGET)/include
LDLIBS = -L$(CUDA_LIBRARIES) -lcudart_static -lrt
VPATH = ..

old: main.o bind.o kernel.o
	gcc $^ $(LDLIBS) -o $@

%.o: %.cu
	$(NVCC) -gencode arch=compute_20,code=\"sm_21,compute_20\" -gencode=arch=compute_35,code=sm_35 -Xptxas "-abi=no -v" -c $<
