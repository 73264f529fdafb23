/* Moves files and orders between the host and the guest. */

#include "m5.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAMP "gemflash parcel\n"

enum
{
    StampBytes = sizeof(STAMP) - 1,
    PageBytes = 4096,
    BufferBytes = 65536
};

static char buffer[BufferBytes];

static int
receive(void *into, long size, long offset)
{
    volatile char *bytes = into;
    for (long at = size - 1; at > -PageBytes && size > 0; at -= PageBytes) {
        bytes[at > 0 ? at : 0] = 0;
    }
    return m5ReadFile(into, size, offset) == size;
}

int
openParcel(struct Record *record)
{
    *record = (struct Record){.offset = StampBytes};
    return receive(buffer, StampBytes, 0) &&
           memcmp(buffer, STAMP, StampBytes) == 0;
}

int
nextRecord(struct Record *record)
{
    struct Header *header = &record->header;
    const long start = record->offset + header->dataBytes;
    if (!receive(header, sizeof(*header), start)) {
        return 0;
    }
    if (header->nameBytes >= sizeof(record->name)) {
        giveUp("a file's name is too long");
    }
    receive(record->name, header->nameBytes, start + sizeof(*header));
    record->name[header->nameBytes] = 0;
    record->offset = start + sizeof(*header) + header->nameBytes;
    return 1;
}

int
isOrder(const struct Record *record, const char *name)
{
    return record->header.mode == 0 && strcmp(record->name, name) == 0;
}

char *
textOf(const struct Record *record)
{
    char *text = calloc(record->header.dataBytes + 1, 1);
    receive(text, record->header.dataBytes, record->offset);
    return text;
}

static int
writeOut(const struct Record *record)
{
    /* Writing through a link to busybox would replace every tool. */
    unlink(record->name);
    const int file =
        open(record->name, O_WRONLY | O_CREAT, record->header.mode & 0777);
    const long total = record->header.dataBytes;
    for (long done = 0; file >= 0 && done < total;) {
        const long left = total - done;
        const long size = left < BufferBytes ? left : BufferBytes;
        receive(buffer, size, record->offset + done);
        const long written = write(file, buffer, size);
        if (written < 0) {
            return 0;
        }
        done += written;
    }
    return file >= 0 && close(file) == 0;
}

void
unpack(const struct Record *record)
{
    if (S_ISDIR(record->header.mode)
            ? mkdir(record->name, 0755) != 0 && errno != EEXIST
            : !writeOut(record)) {
        giveUp("cannot copy in %s: %m", record->name);
    }
}

/* nftw passes its visitor no context. */
static struct
{
    char file[16];
    long offset;
} reply;

static void
append(const void *data, long size)
{
    m5WriteFile(data, size, reply.offset, reply.file);
    reply.offset += size;
}

/* Sends what is not a folder or a readable file with a mode of 0. */
static int
sendOne(const char *path, const struct stat *status, int kind,
        struct FTW *place)
{
    (void)place;
    struct Header header = {.nameBytes = strlen(path)};
    const long start = reply.offset;
    append(&header, sizeof(header));
    append(path, header.nameBytes);
    if (kind == FTW_D) {
        header.mode = status->st_mode;
    } else if (kind == FTW_F && S_ISREG(status->st_mode)) {
        const int file = open(path, O_RDONLY | O_NONBLOCK);
        long size = 0;
        /* To its end, since the files of /proc claim to be empty. */
        while ((size = read(file, buffer, sizeof(buffer))) > 0) {
            append(buffer, size);
            header.dataBytes += size;
        }
        header.mode = size == 0 ? status->st_mode : 0;
        close(file);
    }
    m5WriteFile(&header, sizeof(header), start, reply.file);
    return 0;
}

void
sendFiles(struct Record *record)
{
    strcpy(reply.file, "guest.files");
    strcpy(buffer, STAMP);
    append(buffer, StampBytes);
    while (nextRecord(record)) {
        if (isOrder(record, "send")) {
            char *path = textOf(record);
            if (nftw(path, sendOne, 16, 0) != 0) {
                sendOne(path, NULL, FTW_NS, NULL);
            }
            free(path);
        }
    }
}
