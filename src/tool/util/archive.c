#include "util/archive.h"

#include <string.h>

void archive_bytes(Archive *archive, void *value, size_t size) {
    if (archive->unread) {
        memcpy(value, archive->unread, size);
        archive->unread += size;
    } else {
        text_add_bytes(&archive->bytes, value, size);
    }
}

void archive_string(Archive *archive, const char **string) {
    size_t size = !archive->unread && *string ? strlen(*string) + 1 : 0;
    archive_plain(archive, &size);
    if (archive->unread) {
        *string = size ? archive->unread : NULL;
        archive->unread += size;
    } else {
        text_add_bytes(&archive->bytes, *string, size);
    }
}

void archive_strings(Archive *archive, Strings *strings) {
    archive_length(archive, strings);
    FOR_EACH(string, *strings) archive_string(archive, string);
}
