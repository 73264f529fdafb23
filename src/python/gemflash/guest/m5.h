/* The guest's m5 command, which is also its process 1. */

#pragma once

#define _GNU_SOURCE
#include <stdint.h>

/* gem5's pseudo-instructions. They cannot reach a page that is untouched. */
void m5Exit(long delay);
void m5Fail(long delay, long code);
void m5ResetStats(long delay, long period);
void m5DumpStats(long delay, long period);
void m5Checkpoint(long delay, long period);
void m5WriteFile(const void *data, long size, long offset, const char *name);
long m5ReadFile(void *data, long size, long offset);
void m5SwitchCpu(void);

/* Switches CPUs, runs a program and ends the simulation with its status. */
int run(char **program);
/* Puts a line on the console, and ends the simulation. */
__attribute__((noreturn, format(printf, 1, 2))) void
giveUp(const char *pattern, ...);
int init(void);

/* Loads the modules in /modules, in the order of their names. */
void loadModules(void);
/* Makes /dev/dax0.0 of the board's memory-side flash. */
void makeDaxDevice(void);
/* Scans the PCI bus, and waits for every namespace of its drives. */
void findDrives(void);

/* A parcel is a stamp and then records; parcel.py has the other end. */
struct Header
{
    /* A file's type and permissions, or 0 for an order. */
    uint32_t mode;
    uint32_t nameBytes;
    uint64_t dataBytes;
};

struct Record
{
    struct Header header;
    char name[4096];
    /* Where its data starts in the parcel. */
    long offset;
};

/* Readies `record` for nextRecord. False if the host has sent no parcel. */
int openParcel(struct Record *record);
int nextRecord(struct Record *record);
int isOrder(const struct Record *record, const char *name);
/* Its data, as a new string. */
char *textOf(const struct Record *record);
/* Makes its file or folder. */
void unpack(const struct Record *record);
/* Sends the host the files that the rest of the parcel asks for. */
void sendFiles(struct Record *record);
