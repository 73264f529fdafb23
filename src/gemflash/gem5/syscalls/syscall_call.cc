#include "gemflash/gem5/syscalls/syscall_call.hh"

#include "cpu/thread_context.hh"

namespace gem5::flash
{
namespace
{

GuestCall::Arguments
argumentsOf(ThreadContext *thread, const Abi &abi)
{
    GuestCall::Arguments args;
    for (size_t at = 0; at < args.size(); ++at) {
        args[at] = thread->getReg(abi.arguments[at]);
    }
    return args;
}

void
setCall(const GuestCall &call, uint64_t number,
        const GuestCall::Arguments &args)
{
    call.thread->setReg(call.abi.number, number);
    for (size_t at = 0; at < args.size(); ++at) {
        call.thread->setReg(call.abi.arguments[at], args[at]);
    }
}

} // namespace

GuestCall::GuestCall(FlashSyscalls &workload, ThreadContext *caller)
    : kernel(workload), thread(caller), process(*caller->getProcessPtr()),
      abi(Abi::of(process)), number(caller->getReg(abi.number)),
      kind(abi.kindOf(number)), args(argumentsOf(caller, abi))
{}

bool
GuestCall::emulated(uint64_t given) const
{
    const std::vector<uint64_t> &known = kernel.params().*abi.emulated;
    return std::find(known.begin(), known.end(), given) != known.end();
}

int64_t
GuestCall::emulate(uint64_t given, const Arguments &with)
{
    if (!emulated(given)) {
        warn_if(kernel.refused.insert(given).second,
                "guest error: system call %d is not emulated, and fails "
                "with ENOSYS",
                given);
        throw GuestError{ENOSYS};
    }
    passedOn = true;
    setCall(*this, given, with);
    kernel.params().inner->syscall(thread);
    return int64_t(thread->getReg(abi.result));
}

int64_t
GuestCall::passOn()
{
    return emulate(number, args);
}

int64_t
GuestCall::passOn(Call other, const Arguments &given)
{
    const int64_t result = emulate(abi.numberOf(other), given);
    setCall(*this, number, args);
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
    thread->setReg(Abi::of(*thread->getProcessPtr()).result, RegVal(result));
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
