PREFIX ?= /usr/local
NVCCFLAGS += -I$(PREFIX)/include -include texprobe/legacy.h
LDLIBS += -L$(PREFIX)/lib -ltexprobe_legacy

old: old.cu
	nvcc $(NVCCFLAGS) $< $(LDLIBS) -o $@
