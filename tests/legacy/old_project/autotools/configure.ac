AC_INIT([old], [1])
AC_PROG_CC
AC_PROG_CXX
AC_PATH_PROG([NVCC], [nvcc], [], [$CUDA_HOME/bin])
CPPFLAGS="-I$CUDA_TARGET/include"
LDFLAGS="-L$CUDA_LIBRARIES -Wl,-rpath,$CUDA_LIBRARIES"
AC_CHECK_LIB([cudart], [cudaMalloc], [], [AC_MSG_ERROR([no CUDA runtime])])
AC_CHECK_DECL([cudaBindTexture], [], [AC_MSG_ERROR([no references])], [[#include <cuda_runtime_api.h>]])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
