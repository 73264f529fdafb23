#include "gemflash/workload/request_log.hh"

#include <charconv>
#include <cstring>

#include "gemflash/core/errors.hh"

namespace gemflash
{

RequestLog::RequestLog(BlockDevice &behind, const std::string &name)
    : BlockRelay(behind), path(name), file(name)
{
    if (!file) {
        throw InputError(path + ": cannot write the request log (" +
                         std::strerror(errno) + "); name another file");
    }
    file << "submit_ps,complete_ps,op,offset,bytes,fua,outcome,handle,job,log_"
            "version\n";
}

void
RequestLog::submit(const BlockCommand &command, BlockClient &client,
                   uint64_t cookie)
{
    if (entries.full()) {
        entries.set_capacity(2 * entries.capacity());
    }
    entries.push_back({&client, {command, Outcome::Success, cookie, 0, 0}});
    drive.submit(command, *this, written + entries.size() - 1);
}

void
RequestLog::completed(const Completion &completion)
{
    Entry &entry = entries[completion.cookie - written];
    BlockClient &client = *entry.client;
    Completion theirs = completion;
    theirs.cookie = entry.completion.cookie;
    entry = {nullptr, completion};
    for (; !entries.empty() && !entries.front().client; ++written) {
        write(entries.front().completion);
        entries.pop_front();
    }
    client.completed(theirs);
}

void
RequestLog::write(const Completion &completion)
{
    constexpr size_t MostDigits = 20;

    std::array<char, 192> row;
    char *end = row.data();
    const auto number = [&end](uint64_t value) {
        end = std::to_chars(end, end + MostDigits, value).ptr;
        *end++ = ',';
    };
    const auto word = [&end](std::string_view text) {
        end += text.copy(end, text.size());
        *end++ = ',';
    };
    const BlockCommand &command = completion.command;
    number(completion.submitted);
    number(completion.completed);
    word(nameOf(command.asked()));
    number(command.first.value * SectorBytes);
    number(command.sectors * SectorBytes);
    number(command.fua);
    word(OutcomeNames[size_t(completion.outcome)]);
    number(command.issuer.placement);
    number(command.issuer.tenant);
    word("2");
    end[-1] = '\n';
    file.write(row.data(), end - row.data());
}

void
RequestLog::close()
{
    if (!file.is_open()) {
        return;
    }
    for (const Entry &entry : entries) {
        if (!entry.client) {
            write(entry.completion);
        }
    }
    file.close();
    if (!file) {
        throw OutputError(path + ": could not write all of the request log; "
                                 "free some space or name another file");
    }
}

} // namespace gemflash
