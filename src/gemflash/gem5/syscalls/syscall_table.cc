#include "gemflash/gem5/syscalls/syscall_table.hh"

namespace gem5::flash
{
namespace
{

/** The calls whose first argument gem5 uses as a descriptor, unchecked. */
const std::set<uint64_t> TakeDescriptor{
    0,  1,  5,  8,  16, 17, 18, 19, 20, 32, 33, 40, 42, 43,  44,  45, 46,
    47, 48, 49, 50, 51, 52, 54, 55, 72, 77, 78, 91, 93, 138, 217, 285};

/** And those that look up their second, a path, from such a descriptor. */
const std::set<uint64_t> TakeFolder{257, 258, 259, 260, 261,
                                    262, 267, 268, 269, 332};

void
checkDescriptor(const GuestCall &call)
{
    const int fd = int(call.args[0]);
    const bool used = TakeDescriptor.count(call.number) > 0 ||
                      (TakeFolder.count(call.number) > 0 && fd != AT_FDCWD &&
                       call.text(call.args[1])[0] != '/');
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
    switch (call.number) {
        case 0: // read
        case 1: // write
            return transfer(call, {call.number == 1, false});
        case 17: // pread64
        case 18: // pwrite64
            return transfer(call, {call.number == 18, false, args[3]});
        case 19: // readv
        case 20: // writev
            return transfer(call, {call.number == 20, true});
        case 295: // preadv
        case 296: // pwritev
            return transfer(call, {call.number == 296, true, args[3]});
        case 327: // preadv2
        case 328: // pwritev2
            return transfer(call, withFlags(call.number == 328, args));
        case 74: // fsync
        case 75: // fdatasync
            return syncFile(call);
        case 306: // syncfs
            return syncFileSystem(call);
        case 162: // sync
            return syncAll(call);
        case 285: // fallocate
            return allocate(call);
        case 221: // fadvise64
            return advise(call);
        case 40: // sendfile
            return sendFile(call);
        default:
            return std::nullopt;
    }
}

Reply
answerFiles(GuestCall &call)
{
    const GuestCall::Arguments &args = call.args;
    switch (call.number) {
        case 2: // open
            return openFile(call, AT_FDCWD, args[0], args[1], args[2]);
        case 85: // creat
            return openFile(call, AT_FDCWD, args[0],
                            O_CREAT | O_WRONLY | O_TRUNC, args[1]);
        case 257: // openat
            return openFile(call, args[0], args[1], args[2], args[3]);
        case 76: // truncate
            return truncatePath(call);
        case 77: // ftruncate
            return truncateFile(call);
        case 87: // unlink
            return unlinkFile(call, AT_FDCWD, args[0]);
        case 263: // unlinkat
            return unlinkFile(call, args[0], args[1]);
        case 82: // rename
            return renameFile(call, AT_FDCWD, args[0], AT_FDCWD, args[1], 0);
        case 264: // renameat
        case 316: // renameat2
            return renameFile(call, args[0], args[1], args[2], args[3],
                              call.number == 316 ? args[4] : 0);
        case 86: // link
            return linkFile(call);
        case 262: // newfstatat
            return statAt(call);
        case 3:   // close
        case 60:  // exit
        case 231: // exit_group
            return closeFiles(call);
        case 33: // dup2
            return duplicateTo(call, false);
        case 292: // dup3
            require(int(args[0]) != int(args[1]), EINVAL);
            return duplicateTo(call, args[2] & O_CLOEXEC);
        case 32: // dup
            call.freeDescriptor();
            return std::nullopt;
        case 72: // fcntl
            return control(call);
        case 73: // flock, which like fcntl's locks is always granted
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
    switch (call.number) {
        case 8: // lseek
            return seek(call);
        case 9: // mmap
            return mapMemory(call);
        case 11: // munmap
            return unmapMemory(call);
        case 25: // mremap
            return remapMemory(call);
        case 26:  // msync: no mapping of a file on a drive can be written
        case 149: // mlock
        case 150: // munlock
            return 0;
        case 35: // nanosleep
            return sleepFor(call, args[0], false);
        case 230: // clock_nanosleep
            return sleepFor(call, args[2], args[1] & TIMER_ABSTIME);
        case 234: // tgkill
            return signalThread(call);
        case 56:  // clone
        case 435: // clone3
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

bool
gem5Emulates(uint64_t number)
{
    // First and last, in v25.1. gem5 keeps its own table private.
    static constexpr std::pair<uint64_t, uint64_t> Runs[] = {
        {0, 14},    {16, 25},   {28, 28},   {32, 33},   {35, 35},
        {39, 56},   {59, 61},   {63, 63},   {72, 72},   {75, 80},
        {82, 84},   {86, 93},   {95, 100},  {102, 102}, {104, 104},
        {107, 111}, {117, 117}, {131, 131}, {133, 133}, {137, 138},
        {141, 141}, {143, 143}, {145, 147}, {151, 151}, {154, 154},
        {157, 158}, {160, 160}, {186, 186}, {201, 204}, {217, 218},
        {221, 221}, {228, 229}, {231, 231}, {234, 235}, {237, 237},
        {239, 239}, {257, 264}, {267, 269}, {273, 273}, {284, 285},
        {290, 290}, {293, 293}, {302, 302}, {309, 309}, {318, 318},
        {332, 332}, {334, 334}, {435, 435}};
    return std::any_of(std::begin(Runs), std::end(Runs), [number](auto run) {
        return run.first <= number && number <= run.second;
    });
}

} // namespace gem5::flash
