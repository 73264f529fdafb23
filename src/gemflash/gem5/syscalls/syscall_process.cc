// The calls on a process's mappings, sleep and threads.

#include <sys/mman.h>

#include <csignal>

#include "gemflash/gem5/syscalls/syscall_table.hh"
#include "sim/system.hh"

namespace gem5::flash
{
namespace
{

/** The addresses that a descriptor stands for, or null. */
const AddrRange *
deviceOf(const GuestCall &call, const HBFDEntry &entry)
{
    const size_t mark = (entry.getFlags() & DeviceMarks) >> DeviceMarkShift;
    const auto &devices = call.kernel.params().devices;
    return mark > 0 && mark <= devices.size() ? &devices[mark - 1] : nullptr;
}

bool
onDevice(const GuestCall &call, Addr page)
{
    const auto &devices = call.kernel.params().devices;
    Addr physical = 0;
    return !devices.empty() &&
           call.process.pTable->translate(page, physical) &&
           std::any_of(devices.begin(), devices.end(), [&](auto &device) {
               return device.contains(physical);
           });
}

/**
 * Unmaps flash memory's pages before gem5 does. gem5 would zero them, and
 * reuse them as ordinary memory. Shared mappings of files there end too.
 */
void
detachPages(GuestCall &call, Addr start, uint64_t bytes)
{
    EmulationPageTable &table = *call.process.pTable;
    require(table.pageOffset(start) == 0 && start + bytes > start, EINVAL);
    call.kernel.sharedMaps.remove(call.process, start, bytes);
    for (Addr page = start; page < start + bytes; page += table.pageSize()) {
        if (onDevice(call, page)) {
            table.unmap(page, table.pageSize());
        }
    }
}

/** On RISC-V, gem5 would put the first mapping over the dynamic linker. */
void
keepClearOfLinker(Process &process)
{
    if (!process.mmapGrowsDown()) {
        process.memState->setMmapEnd(
            std::max(process.memState->getMmapEnd(),
                     roundUp(process.interpImage.maxAddr(),
                             process.pTable->pageSize())));
    }
}

Reply
mapDevice(GuestCall &call, const AddrRange &device)
{
    const auto &[hint, bytes, protection, flags, fd, offset] = call.args;
    const int64_t start = call.passOn(
        Call::Mmap,
        {hint, bytes, protection,
         (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS, uint64_t(-1), 0});
    if (start >= 0) {
        call.process.map(start, device.start() + offset, bytes);
    }
    return start;
}

Reply
mapFile(GuestCall &call, const HostFile &file)
{
    const auto &[hint, bytes, protection, flags, fd, offset] = call.args;
    const auto size = uint64_t(file.status.st_size);
    // gem5 would panic at a mapping that holds none of the file.
    const int64_t start =
        offset < size
            ? call.passOn()
            : call.passOn(Call::Mmap,
                          {hint, bytes, protection,
                           (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS,
                           uint64_t(-1), 0});
    if (start >= 0 && flags & MAP_SHARED) {
        call.kernel.sharedMaps.add(
            {call.process.memState, Addr(start),
             roundUp(bytes, call.process.pTable->pageSize()), file.key(),
             offset, size});
    }
    return start;
}

} // namespace

Reply
openDevice(GuestCall &call, const std::string &path)
{
    const size_t count = call.kernel.params().devices.size();
    for (size_t index = 0; index < count; ++index) {
        if (path == csprintf("/dev/dax%d.0", index)) {
            // Open an ordinary file in its place: gem5's checkpoints cannot
            // hold a device driver's descriptor.
            const char *standIn = "/dev/null";
            const auto entry = std::make_shared<FileFDEntry>(
                checked(open(standIn, O_RDWR)),
                O_RDWR | int(index + 1) << DeviceMarkShift, standIn, 0);
            entry->setFileMode(0);
            return call.process.fds->allocFD(entry);
        }
    }
    return std::nullopt;
}

Reply
seek(GuestCall &call)
{
    const AddrRange *device = deviceOf(call, *call.descriptor(call.args[0]));
    if (device && int(call.args[2]) == SEEK_END) {
        return device->size() + call.args[1];
    }
    return std::nullopt;
}

Reply
mapMemory(GuestCall &call)
{
    const auto &[start, bytes, protection, flags, fd, offset] = call.args;
    const AddrRange *device = nullptr;
    HostFile file{};
    keepClearOfLinker(call.process);
    if (!(flags & MAP_ANONYMOUS)) {
        const auto entry = call.descriptor(fd);
        device = deviceOf(call, *entry);
        file = call.file(*entry);
        if (device) {
            require(flags & MAP_SHARED &&
                        call.process.pTable->pageOffset(offset) == 0 &&
                        offset <= device->size() &&
                        bytes <= device->size() - offset,
                    EINVAL);
        } else if (S_ISREG(file.status.st_mode) && flags & MAP_SHARED &&
                   protection & PROT_WRITE) {
            warn_once("guest error: gem5 would lose what is written to a "
                      "shared mapping of a file, so mmap fails with ENODEV");
            return -ENODEV;
        } else if (file.folder) {
            warn_once("guest error: the drive does not time reads of a file "
                      "through mmap");
        }
    }
    if (flags & MAP_FIXED) {
        detachPages(call, start, bytes);
    }
    if (device) {
        return mapDevice(call, *device);
    }
    return S_ISREG(file.status.st_mode) ? mapFile(call, file) : std::nullopt;
}

/** A shared mapping of a file stays read-only. gem5 ignores the rest. */
Reply
protectMemory(GuestCall &call)
{
    require(!(call.args[2] & PROT_WRITE) ||
                !call.kernel.sharedMaps.covers(call.process, call.args[0],
                                               call.args[1]),
            EACCES);
    return std::nullopt;
}

Reply
unmapMemory(GuestCall &call)
{
    detachPages(call, call.args[0], call.args[1]);
    return std::nullopt;
}

Reply
remapMemory(GuestCall &call)
{
    require(!onDevice(call, call.args[0]), EINVAL);
    require(!call.kernel.sharedMaps.covers(call.process, call.args[0], 1),
            ENOMEM);
    return std::nullopt;
}

Reply
sleepFor(GuestCall &call, Addr time, bool absolute)
{
    // What each of gem5's emulated clocks reads at tick 0.
    constexpr int64_t EpochSeconds = 1'000'000'000;
    // Ticks run out after 213 days.
    constexpr int64_t MostSeconds = 100 * 86400;

    std::array<int64_t, 2> given;
    call.read(time, given.data(), sizeof given);
    auto [seconds, nanoseconds] = given;
    require(seconds >= 0 && uint64_t(nanoseconds) < 1'000'000'000, EINVAL);
    seconds -= absolute ? EpochSeconds : 0;
    if (seconds >= 0) {
        const Tick ticks = std::min(seconds, MostSeconds) * gemflash::Second +
                           nanoseconds * gemflash::Nanosecond;
        const Tick passed = absolute ? std::min(ticks, curTick()) : 0;
        call.kernel.hold(call.thread)(ticks - passed, true);
    }
    return 0;
}

/** gem5 would end a program that aborts with status 0. */
Reply
signalThread(GuestCall &call)
{
    if (int(call.args[2]) != SIGABRT) {
        return std::nullopt;
    }
    return call.passOn(Call::ExitGroup, {128 + SIGABRT});
}

Reply
cloneThread(GuestCall &call)
{
    const int64_t result = call.passOn();
    if (result == -EAGAIN) {
        warn_once("guest error: a thread could not start, as each needs a "
                  "core of its own; use more cores");
    }
    for (ThreadContext *thread : call.process.system->threads) {
        if (result > 0 && thread->getProcessPtr() &&
            int64_t(thread->getProcessPtr()->pid()) == result) {
            call.kernel.sharedMaps.inherit(call.process,
                                           *thread->getProcessPtr());
        }
    }
    return result;
}

} // namespace gem5::flash
