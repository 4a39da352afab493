PREFIX ?= /usr/local
CPPFLAGS += -DTEXPROBE_LEGACY -I$(PREFIX)/include/texprobe/removed -I$(PREFIX)/include
LDLIBS += -L$(PREFIX)/lib -ltexprobe_legacy -lstdc++

old: old.cu
	nvcc $(CPPFLAGS) $< $(LDLIBS) -o $@
