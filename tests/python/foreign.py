"""Arrays of a library that texprobe has never heard of, each with one standard and nothing else."""

from types import SimpleNamespace


def with_interface(array, stream=None, readonly=False):
    """A CuPy array, said to be on `stream`."""
    interface = {**array.__cuda_array_interface__, "stream": stream and stream.ptr}
    interface["data"] = (array.data.ptr, readonly)
    return SimpleNamespace(__cuda_array_interface__=interface, owner=array)


class WithDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class WithOldDlpack(WithDlpack):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)
