#include "gemflash/gem5/syscalls/syscall_table.hh"

namespace gem5::flash
{
namespace
{

void
checkDescriptor(const GuestCall &call)
{
    const int fd = int(call.args[0]);
    const bool used = call.abi.numbers.takeDescriptor.count(call.number) > 0 ||
                      (call.abi.numbers.takeFolder.count(call.number) > 0 &&
                       fd != AT_FDCWD && call.text(call.args[1])[0] != '/');
    require(!used || (fd >= 0 && fd < call.process.fds->getSize()), EBADF);
}

/** For preadv2 and pwritev2, an offset of -1 means the descriptor's own. */
Transfer
withFlags(bool writes, const GuestCall::Arguments &args)
{
    const auto offset = int64_t(args[3]);
    return {writes, true, offset == -1 ? std::nullopt : std::optional(offset),
            args[5]};
}

Reply
answerData(GuestCall &call)
{
    const GuestCall::Arguments &args = call.args;
    switch (call.kind) {
        case Call::Read:
        case Call::Write:
            return transfer(call, {call.kind == Call::Write, false});
        case Call::Pread:
        case Call::Pwrite:
            return transfer(call, {call.kind == Call::Pwrite, false, args[3]});
        case Call::Readv:
        case Call::Writev:
            return transfer(call, {call.kind == Call::Writev, true});
        case Call::Preadv:
        case Call::Pwritev:
            return transfer(call, {call.kind == Call::Pwritev, true, args[3]});
        case Call::Preadv2:
        case Call::Pwritev2:
            return transfer(call,
                            withFlags(call.kind == Call::Pwritev2, args));
        case Call::Fsync:
        case Call::Fdatasync:
            return syncFile(call);
        case Call::Syncfs:
            return syncFileSystem(call);
        case Call::Sync:
            return syncAll(call);
        case Call::Fallocate:
            return allocate(call);
        case Call::Fadvise:
            return advise(call);
        case Call::Sendfile:
            return sendFile(call);
        default:
            return std::nullopt;
    }
}

Reply
answerFiles(GuestCall &call)
{
    const GuestCall::Arguments &args = call.args;
    switch (call.kind) {
        case Call::Open:
            return openFile(call, AT_FDCWD, args[0], args[1], args[2]);
        case Call::Creat:
            return openFile(call, AT_FDCWD, args[0],
                            O_CREAT | O_WRONLY | O_TRUNC, args[1]);
        case Call::Openat:
            return openFile(call, args[0], args[1], args[2], args[3]);
        case Call::Truncate:
            return truncatePath(call);
        case Call::Ftruncate:
            return truncateFile(call);
        case Call::Unlink:
            return unlinkFile(call, AT_FDCWD, args[0]);
        case Call::Unlinkat:
            return unlinkFile(call, args[0], args[1]);
        case Call::Rename:
            return renameFile(call, AT_FDCWD, args[0], AT_FDCWD, args[1], 0);
        case Call::Renameat:
        case Call::Renameat2:
            return renameFile(call, args[0], args[1], args[2], args[3],
                              call.kind == Call::Renameat2 ? args[4] : 0);
        case Call::Link:
            return linkFile(call, AT_FDCWD, args[0], AT_FDCWD, args[1], 0);
        case Call::Linkat:
            return linkFile(call, args[0], args[1], args[2], args[3], args[4]);
        case Call::Fstatat:
            return statAt(call);
        case Call::Close:
        case Call::Exit:
        case Call::ExitGroup:
            return closeFiles(call);
        case Call::Dup2:
            return duplicateTo(call, false);
        case Call::Dup3:
            require(int(args[0]) != int(args[1]), EINVAL);
            return duplicateTo(call, args[2] & O_CLOEXEC);
        case Call::Dup:
            call.freeDescriptor();
            return std::nullopt;
        case Call::Fcntl:
            return control(call);
        case Call::Flock: // like fcntl's locks, it is always granted
            call.descriptor(args[0]);
            return 0;
        default:
            return std::nullopt;
    }
}

Reply
answerProcess(GuestCall &call)
{
    const GuestCall::Arguments &args = call.args;
    switch (call.kind) {
        case Call::Lseek:
            return seek(call);
        case Call::Mmap:
            return mapMemory(call);
        case Call::Mprotect:
            return protectMemory(call);
        case Call::Munmap:
            return unmapMemory(call);
        case Call::Mremap:
            return remapMemory(call);
        case Call::Msync: // no shared mapping of a file can be written
        case Call::Mlock:
        case Call::Munlock:
            return 0;
        case Call::Nanosleep:
            return sleepFor(call, args[0], false);
        case Call::ClockNanosleep:
            return sleepFor(call, args[2], args[1] & TIMER_ABSTIME);
        case Call::Tgkill:
            return signalThread(call);
        case Call::Clone:
        case Call::Clone3:
            return cloneThread(call);
        default:
            return std::nullopt;
    }
}

} // namespace

Reply
answer(GuestCall &call)
{
    checkDescriptor(call);
    for (const auto group : {answerData, answerFiles, answerProcess}) {
        if (const Reply reply = group(call)) {
            return reply;
        }
    }
    return std::nullopt;
}

} // namespace gem5::flash
