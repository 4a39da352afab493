/* clang includes this header of cuRAND's in every CUDA file and uses nothing from it. This folder is searched
 * last, so the empty stand-in is read only for a toolkit that has no cuRAND. */
