#pragma once

#include <array>
#include <optional>

#include "gemflash/gem5/isa/abi.hh"
#include "gemflash/gem5/syscalls/folder.hh"
#include "gemflash/gem5/syscalls/syscalls.hh"
#include "sim/process.hh"

namespace gem5::flash
{

/** Thrown to fail a call with an errno. */
struct GuestError
{
    int code;
};

/** Throws unless `holds`. */
inline void
require(bool holds, int code)
{
    if (!holds) {
        throw GuestError{code};
    }
}

/** Returns a real system call's result, or throws its errno to the guest. */
template <class Result>
Result
checked(Result result)
{
    require(result >= 0, errno);
    return result;
}

/**
 * Our own bits in a descriptor's flags: opened with O_DIRECT, and which flash
 * memory it stands for. gem5 copies flags in dup and fork and keeps them in
 * checkpoints, and the real open() ignores these bits.
 */
constexpr int DirectMark = 1 << 30;
constexpr int DeviceMarkShift = 24;
constexpr int DeviceMarks = 0x3F << DeviceMarkShift;

/** A file, and where it is on a drive, if it is on one. */
struct HostFile
{
    SharedMaps::File key() const { return {FlashFolder::inodeOf(status), id}; }

    struct stat status;
    FlashFolder *folder = nullptr;
    gemflash::FileId id = 0;
};

/** A system call under way: its thread's registers, memory and files. */
class GuestCall
{
  public:
    using Arguments = std::array<uint64_t, 6>;

    GuestCall(FlashSyscalls &workload, ThreadContext *caller);

    /** Whether gem5 emulates it. Any other would end the simulation. */
    bool emulated() const { return emulated(number); }
    /** Lets gem5 emulate the call, and gives its result. Throws ENOSYS. */
    int64_t passOn();
    /** Lets gem5 emulate another call in its place. */
    int64_t passOn(Call other, const Arguments &given);
    void reply(int64_t result);
    static void setResult(ThreadContext *thread, int64_t result);

    /** These throw EFAULT. */
    void checkMemory(Addr address, uint64_t bytes) const;
    void read(Addr address, void *into, uint64_t bytes) const;
    void write(Addr address, const void *from, uint64_t bytes) const;
    std::string text(Addr address) const;

    /** Throws EBADF. */
    std::shared_ptr<HBFDEntry> descriptor(int fd) const;
    /** The lowest free descriptor from `least` up. Throws EMFILE. */
    int freeDescriptor(int least = 0) const;
    HostFile file(const HBFDEntry &entry) const;
    HostFile file(const struct stat &status) const;
    /**
     * The real path for a guest's path. Symbolic links are resolved, except in
     * the last component.
     */
    FlashFolder::Path hostPath(int folderFd, Addr path) const;
    FlashFolder *folderHolding(const FlashFolder::Path &path) const;

    /** Lets shared mappings show a change. A null `data` stands for zeros. */
    void showInMaps(const HostFile &file, const gemflash::FileSpan &span,
                    const uint8_t *data = nullptr) const
    {
        kernel.sharedMaps.update(*process.system, file.key(), span, data);
    }

    /** The thread sleeps until `work` ends. A drive failure gives it EIO. */
    void moveData(FlashFolder &folder, const FlashFolder::Work &work);
    /** The thread sleeps until `work` ends. A drive failure is ignored. */
    void tidy(FlashFolder &folder, const FlashFolder::Work &work);

    FlashSyscalls &kernel;
    ThreadContext *const thread;
    Process &process;
    const Abi &abi;
    const uint64_t number;
    const Call kind;
    const Arguments args;

  private:
    bool emulated(uint64_t given) const;
    int64_t emulate(uint64_t given, const Arguments &with);

    bool passedOn = false;
};

} // namespace gem5::flash
