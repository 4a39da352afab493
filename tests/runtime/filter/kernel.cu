#include "cases.h"

static __global__ void answer_all(Query *queries) {
    answer_query(&queries[threadIdx.x]);
}

int answer_on_gpu(Query *queries, int count) {
    Query *copy = nullptr;
    size_t bytes = size_t(count) * sizeof *queries;
    cudaMalloc(&copy, bytes);
    cudaMemcpy(copy, queries, bytes, cudaMemcpyDefault);
    answer_all<<<1, unsigned(count)>>>(copy);
    cudaMemcpy(queries, copy, bytes, cudaMemcpyDefault);
    cudaFree(copy);
    return cudaGetLastError();
}
