texprobe_pytest(package_help test_help.py)
texprobe_pytest(package_run test_run.py)
texprobe_pytest(package_gpu_tests test_gpu_tests.py)
# Other projects do not link the sanitizers' libraries.
if(TEXPROBE_LEGACY AND TEXPROBE_INSTALL AND NOT TEXPROBE_SANITIZE)
  texprobe_pytest(package_installed test_installed.py LABELS slow)
  texprobe_pytest(package_sources test_sources.py LABELS slow)
  texprobe_pytest(package_generate test_generate.py LABELS slow)
endif()
