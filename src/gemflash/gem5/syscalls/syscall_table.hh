#pragma once

#include "gemflash/gem5/syscalls/syscall_call.hh"

/** The system calls that we answer. */
namespace gem5::flash
{

/** A call's result; empty to leave the call to gem5. */
using Reply = std::optional<int64_t>;

/** Throws GuestError. */
Reply answer(GuestCall &call);

// In syscall_data.cc.
/** A read or write of any form. */
struct Transfer
{
    bool writes;
    bool vectored;
    /** Empty to use and advance the descriptor's own offset. */
    std::optional<int64_t> offset = std::nullopt;
    /** RWF_DSYNC and the like. */
    uint64_t flags = 0;
};
Reply transfer(GuestCall &call, const Transfer &how);
Reply syncFile(GuestCall &call);
Reply syncFileSystem(GuestCall &call);
Reply syncAll(GuestCall &call);
Reply allocate(GuestCall &call);
Reply advise(GuestCall &call);
Reply sendFile(GuestCall &call);

// In syscall_files.cc.
Reply openFile(GuestCall &call, int folderFd, Addr path, int flags,
               uint64_t mode);
Reply truncatePath(GuestCall &call);
Reply truncateFile(GuestCall &call);
Reply unlinkFile(GuestCall &call, int folderFd, Addr path);
Reply renameFile(GuestCall &call, int fromFd, Addr from, int toFd, Addr to,
                 uint64_t flags);
Reply linkFile(GuestCall &call, int fromFd, Addr from, int toFd, Addr to,
               int flags);
Reply statAt(GuestCall &call);
/** For any call that may close descriptors. */
Reply closeFiles(GuestCall &call);
Reply duplicateTo(GuestCall &call, bool closeOnExec);
Reply control(GuestCall &call);

// In syscall_process.cc.
Reply openDevice(GuestCall &call, const std::string &path);
Reply seek(GuestCall &call);
Reply mapMemory(GuestCall &call);
Reply protectMemory(GuestCall &call);
Reply unmapMemory(GuestCall &call);
Reply remapMemory(GuestCall &call);
Reply sleepFor(GuestCall &call, Addr time, bool absolute);
Reply signalThread(GuestCall &call);
Reply cloneThread(GuestCall &call);

} // namespace gem5::flash
