import os

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithNvcc(build_ext):
    def build_extensions(self):
        nvcc = os.path.join(os.environ["CUDA_HOME"], "bin", "nvcc")
        self.spawn([nvcc, "-arch=sm_20", "-Xcompiler", "-fPIC", "-c", "../kernel.cu", "-o", "kernel.o"])
        super().build_extensions()


extension = Extension(
    "old",
    [os.path.abspath("../main.c"), os.path.abspath("../bind.cpp")],
    include_dirs=[os.path.join(os.environ["CUDA_TARGET"], "include")],
    library_dirs=[os.environ["CUDA_LIBRARIES"]],
    libraries=["cudart_static", "rt"],
    extra_objects=["kernel.o"],
)
setup(name="old", ext_modules=[extension], cmdclass={"build_ext": BuildWithNvcc})
