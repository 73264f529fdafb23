#include "gemflash/drive/recorder.hh"

#include <sys/stat.h>

namespace gemflash
{
namespace
{

/** These bound the disk, memory and time that a timeline takes. */
constexpr size_t MostOperations = 200'000;
constexpr off_t MostTraceBytes = 256 << 20;
constexpr uint64_t OperationsPerCheck = 64;

Time
longest(const std::vector<Time> &times)
{
    return *std::max_element(times.begin(), times.end());
}

} // namespace

Recorder::Recorder(const FlashPath &flash, std::string file, Time from,
                   Time until)
    : start(from), end(until), path(flash), busFile(std::move(file))
{
    const DieSettings &die = path.die(0).settings();
    margin =
        2 * (longest(die.t_read) + longest(die.t_prog) + die.longestErase());
    if (!busFile.empty()) {
        bus.emplace(busFile);
        for (Channel *channel : path.all()) {
            channel->traceTo(*bus);
            follow(*channel, 0);
        }
    }
}

/**
 * A traced channel polls literally, and must not start to while it is skipping
 * polls. It is not when it is idle, or reporting an operation's end.
 */
void
Recorder::follow(Channel &channel, Time now)
{
    const bool near = now + margin >= start && now <= end + margin;
    channel.wires().trace = near ? &*bus : nullptr;
}

void
Recorder::enqueued(const FlashOp &op)
{
    Channel &channel = *path.all()[op.channel];
    if (bus && channel.outstanding() == 1) {
        follow(channel, op.queued);
    }
}

bool
Recorder::full() const
{
    struct stat file = {};
    return operations.size() >= MostOperations ||
           (seen % OperationsPerCheck == 0 && bus &&
            stat(busFile.c_str(), &file) == 0 &&
            file.st_size >= MostTraceBytes);
}

void
Recorder::finished(const FlashOp &op)
{
    const Time now = op.finished;
    ++seen;
    if (bus) {
        Channel &channel = *path.all()[op.channel];
        if (!channel.wires().trace && now > start &&
            op.started + margin < start && now <= end + margin) {
            // It outlasted the margin, so cycles in the window were missed.
            start = std::min(now, end);
        }
        follow(channel, now);
    }
    if (now + margin < start || op.started >= end) {
        ++leftOut;
        return;
    }
    operations.push_back({op.channel, op.die, op.started, now, op.kind,
                          op.owner, op.at, op.retry, op.firstIssuer()});
    if (now < end && full()) {
        end = std::max(now, start);
    }
}

std::vector<Recorder::Row>
Recorder::rows() const
{
    constexpr std::array Causes{"host", "map", "collection", "parity"};
    std::vector<Row> all;
    all.reserve(operations.size());
    for (const Operation &op : operations) {
        const auto tenant = op.issuer.tenant == Issuer::NoTenant
                                ? std::nullopt
                                : std::optional(op.issuer.tenant);
        all.emplace_back(op.channel, op.die, op.started, op.finished,
                         nameOf(op.kind), Causes.at(size_t(op.owner)),
                         op.retry, op.at.plane, op.at.block, op.at.page,
                         tenant, op.issuer.placement);
    }
    return all;
}

void
Recorder::finish()
{
    if (bus) {
        bus->flush();
    }
}

} // namespace gemflash
