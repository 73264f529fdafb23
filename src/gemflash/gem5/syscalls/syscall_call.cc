#include "gemflash/gem5/syscalls/syscall_call.hh"

#include "base/loader/object_file.hh"
#include "cpu/thread_context.hh"

#if GEMFLASH_X86
#include "arch/x86/regs/int.hh"
#endif

namespace gem5::flash
{
namespace
{

/** The register for a call's number and result, then its six arguments. */
using Registers = std::array<RegId, 7>;

Registers
registersOf([[maybe_unused]] ThreadContext *thread)
{
#if GEMFLASH_X86
    using namespace X86ISA::int_reg;
    if (thread->getProcessPtr()->objFile->getArch() == loader::X86_64) {
        return {Rax, Rdi, Rsi, Rdx, R10, R8, R9};
    }
#endif
    fatal("bad input: %s is not an x86-64 program; FlashSyscalls knows no "
          "other calls",
          thread->getProcessPtr()->progName());
}

GuestCall::Arguments
argumentsOf(ThreadContext *thread)
{
    const Registers registers = registersOf(thread);
    GuestCall::Arguments args;
    for (size_t at = 0; at < args.size(); ++at) {
        args[at] = thread->getReg(registers[at + 1]);
    }
    return args;
}

void
setArguments(ThreadContext *thread, const GuestCall::Arguments &args)
{
    const Registers registers = registersOf(thread);
    for (size_t at = 0; at < args.size(); ++at) {
        thread->setReg(registers[at + 1], args[at]);
    }
}

} // namespace

GuestCall::GuestCall(FlashSyscalls &workload, ThreadContext *caller)
    : kernel(workload), thread(caller), process(*caller->getProcessPtr()),
      number(caller->getReg(registersOf(caller)[0])), args(argumentsOf(caller))
{}

int64_t
GuestCall::passOn()
{
    passedOn = true;
    kernel.params().inner->syscall(thread);
    return int64_t(thread->getReg(registersOf(thread)[0]));
}

int64_t
GuestCall::passOn(uint64_t other, const Arguments &given)
{
    thread->setReg(registersOf(thread)[0], other);
    setArguments(thread, given);
    const int64_t result = passOn();
    setArguments(thread, args);
    return result;
}

void
GuestCall::reply(int64_t result)
{
    if (!passedOn) {
        ++process.numSyscalls;
    }
    setResult(thread, result);
}

void
GuestCall::setResult(ThreadContext *thread, int64_t result)
{
    thread->setReg(registersOf(thread)[0], RegVal(result));
}

/**
 * Also maps the pages that have never been touched, which gem5's memory proxy
 * would refuse to read.
 */
void
GuestCall::checkMemory(Addr address, uint64_t bytes) const
{
    require(address + bytes >= address, EFAULT);
    EmulationPageTable &table = *process.pTable;
    for (Addr at = address; at < address + bytes;
         at = table.pageAlign(at) + table.pageSize()) {
        require(table.lookup(at) || process.fixupFault(at), EFAULT);
    }
}

void
GuestCall::read(Addr address, void *into, uint64_t bytes) const
{
    checkMemory(address, bytes);
    require(SETranslatingPortProxy(thread).tryReadBlob(address, into, bytes),
            EFAULT);
}

void
GuestCall::write(Addr address, const void *from, uint64_t bytes) const
{
    require(SETranslatingPortProxy(thread).tryWriteBlob(address, from, bytes),
            EFAULT);
}

std::string
GuestCall::text(Addr address) const
{
    std::string found;
    require(SETranslatingPortProxy(thread).tryReadString(found, address),
            EFAULT);
    return found;
}

std::shared_ptr<HBFDEntry>
GuestCall::descriptor(int fd) const
{
    require(fd >= 0 && fd < process.fds->getSize(), EBADF);
    auto entry = std::dynamic_pointer_cast<HBFDEntry>((*process.fds)[fd]);
    require(entry != nullptr, EBADF);
    return entry;
}

int
GuestCall::freeDescriptor(int least) const
{
    for (int fd = least; fd < process.fds->getSize(); ++fd) {
        if (!(*process.fds)[fd]) {
            return fd;
        }
    }
    throw GuestError{EMFILE};
}

HostFile
GuestCall::file(const HBFDEntry &entry) const
{
    struct stat status;
    checked(fstat(entry.getSimFD(), &status));
    return file(status);
}

HostFile
GuestCall::file(const struct stat &status) const
{
    for (FlashFolder *folder : kernel.params().folders) {
        if (const auto id = folder->find(FlashFolder::inodeOf(status))) {
            return {status, folder, *id};
        }
    }
    return {status};
}

FlashFolder::Path
GuestCall::hostPath(int folderFd, Addr path) const
{
    FlashFolder::Path named = text(path);
    require(!named.empty(), ENOENT);
    if (folderFd != AT_FDCWD && named.is_relative()) {
        const auto *folder =
            dynamic_cast<FileFDEntry *>(descriptor(folderFd).get());
        require(folder != nullptr, ENOTDIR);
        named = folder->getFileName() / named;
    }
    named = process.checkPathRedirect(named);
    if (!named.has_filename()) {
        named = named.parent_path();
    }
    std::error_code error;
    const auto parent = std::filesystem::canonical(named.parent_path(), error);
    require(!error, error.value());
    return parent / named.filename();
}

FlashFolder *
GuestCall::folderHolding(const FlashFolder::Path &path) const
{
    for (FlashFolder *folder : kernel.params().folders) {
        if (folder->holds(path)) {
            return folder;
        }
    }
    return nullptr;
}

void
GuestCall::moveData(FlashFolder &folder, const FlashFolder::Work &work)
{
    gemflash::FileSystem &files = folder.files();
    folder.run(work, [&files, release = kernel.hold(thread),
                      start = curTick()](bool succeeded) {
        files.stats.waiting += curTick() - start + files.settings.call_time;
        release(files.settings.call_time, succeeded);
    });
}

void
GuestCall::tidy(FlashFolder &folder, const FlashFolder::Work &work)
{
    folder.run(work,
               [release = kernel.hold(thread)](bool) { release(0, true); });
}

} // namespace gem5::flash
