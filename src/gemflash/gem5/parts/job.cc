#include "gemflash/gem5/parts/job.hh"

#include "base/output.hh"
#include "gemflash/core/random.hh"
#include "gemflash/gem5/release.hh"

namespace gem5
{
namespace
{

gemflash::SettingTexts
textsOf(const FlashJobParams &p)
{
    gemflash::SettingTexts texts;
#undef GEMFLASH_SETTING
#define GEMFLASH_SETTING GEMFLASH_COPY_PARAM
#include "gemflash/workload/job.def"
    return texts;
}

gemflash::BlockCommand
commandOf(const std::string &op, uint64_t offset, uint64_t bytes,
          uint64_t capacity)
{
    using gemflash::Op;
    static const std::map<std::string, Op> ops{{"read", Op::Read},
                                               {"write", Op::Write},
                                               {"trim", Op::Trim},
                                               {"flush", Op::Flush}};
    const Op kind = ops.at(
        gemflash::setting::choice({op, "its op", "read|write|trim|flush"}));
    if (kind == Op::Flush) {
        return {kind, false, {}, 0};
    }
    const uint64_t first = offset / gemflash::SectorBytes;
    const uint64_t sectors = bytes / gemflash::SectorBytes;
    if ((offset | bytes) % gemflash::SectorBytes) {
        throw gemflash::InputError("use multiples of 512 bytes");
    }
    if (first + sectors > capacity) {
        throw gemflash::InputError(
            csprintf("keep it within the drive's %d bytes",
                     capacity * gemflash::SectorBytes));
    }
    if (kind != Op::Trim && sectors > gemflash::MaxTransferSectors) {
        throw gemflash::InputError("move at most 1GiB at a time");
    }
    return {kind, false, {first}, sectors};
}

std::vector<gemflash::TimedCommand>
timedRequests(const FlashJobParams &p, uint64_t capacity)
{
    const size_t count = p.timed_ticks.size();
    if (p.timed_ops.size() != count || p.timed_offsets.size() != count ||
        p.timed_bytes.size() != count) {
        throw gemflash::InputError("give the four timed_ lists one length");
    }
    if (!std::is_sorted(p.timed_ticks.begin(), p.timed_ticks.end())) {
        throw gemflash::InputError("put timed_ticks in rising order");
    }
    std::vector<gemflash::TimedCommand> list;
    try {
        for (size_t at = 0; at < count; ++at) {
            list.push_back({p.timed_ticks[at],
                            commandOf(p.timed_ops[at], p.timed_offsets[at],
                                      p.timed_bytes[at], capacity)});
        }
    } catch (const gemflash::InputError &error) {
        throw gemflash::InputError(
            csprintf("timed request %d: %s", list.size(), error.what()));
    }
    return list;
}

} // namespace

FlashJob::FlashJob(const Params &p)
    : SimObject(p), drivePort(name() + ".drive_port")
{}

Port &
FlashJob::getPort(const std::string &port, PortID index)
{
    return port == "drive_port" ? drivePort : SimObject::getPort(port, index);
}

void
FlashJob::init()
{
    const Params &p = params();
    FlashController &controller = drivePort.part();
    gemflash::BlockDevice *drive = &controller.device();
    controller.timeline().enter(*this, [&](gemflash::EventQueue &events) {
        if (!p.request_log.empty()) {
            drive = &requestLog.emplace(*drive, simout.resolve(p.request_log));
        }
        runner.emplace(events, gate.emplace(events, *drive));
        auto list = timedRequests(p, drive->capacitySectors());
        if (list.empty()) {
            runner->add(gemflash::JobConfig(textsOf(p)),
                        controller.params().seed);
        } else {
            runner->add(
                std::make_shared<gemflash::RequestList>(std::move(list)));
        }
        controller.ageFor(*runner);
        gate->setLanes(runner->jobs());
        runner->whenDone = [this] { finish(); };
    });
    timeline().join(*this);
}

void
FlashJob::startup()
{
    if (!std::exchange(started, true)) {
        timeline().enter(*this, [this](gemflash::EventQueue &) {
            gate->begin();
            runner->start();
        });
    }
}

void
FlashJob::finish()
{
    if (requestLog) {
        requestLog->close();
    }
    exitIfDue();
}

/**
 * Ends the simulation once the job is done. During a drain it waits, because
 * m5.drain() would swallow the exit event.
 */
void
FlashJob::exitIfDue()
{
    if (params().exit_when_done && runner->done() && !parked &&
        !std::exchange(exited, true)) {
        // gem5's Simulator class recognises a traffic generator's exit by how
        // this message ends.
        flash::leaveSimulation(
            name() + " is done and will terminate the simulation.\n");
    }
}

void
FlashJob::park()
{
    parked = true;
    gate->close();
}

void
FlashJob::unpark()
{
    parked = false;
    gate->open();
    exitIfDue();
}

uint64_t
FlashJob::identity() const
{
    const Params &p = params();
    uint64_t hash = drivePort.part().params().seed;
    const auto mix = [&hash](const auto &values) {
        for (auto value : values) {
            using Unsigned = std::make_unsigned_t<decltype(value)>;
            hash = gemflash::scramble(hash + Unsigned(value) + 1);
        }
    };
    gemflash::SettingTexts texts = textsOf(p);
    // A key that came after version 1 counts only if it is set, so that the
    // jobs of older checkpoints are still known.
    for (const std::string &key :
         gemflash::laterKeys(gemflash::JobConfig(texts), false)) {
        texts.erase(key);
    }
    for (const auto &[key, text] : texts) {
        mix(key);
        mix(std::string_view("="));
        mix(text);
    }
    for (const std::string &op : p.timed_ops) {
        mix(op);
    }
    mix(p.timed_ticks);
    mix(p.timed_offsets);
    mix(p.timed_bytes);
    return hash;
}

void
FlashJob::serialize(CheckpointOut &cp) const
{
    fatal_if(
        params().timed_ticks.empty() &&
            !gemflash::resumesByCount(gemflash::JobConfig(textsOf(params()))),
        "%s: a job with zones, a thinktime, batches, a rate that decides its "
        "mix or "
        "a ramp_time cannot be saved in a checkpoint; remove that, and use "
        "m5.stats.reset() to leave out its start",
        name());
    flash::saveVersion(cp);
    const flash::JobGate::Progress &progress = gate->progress();
    paramOut(cp, "identity", identity());
    SERIALIZE_SCALAR(started);
    SERIALIZE_SCALAR(exited);
    paramOut(cp, "start_time", progress.started);
    arrayParamOut(cp, "passed", progress.passed);
    arrayParamOut(cp, "held", progress.held);
}

void
FlashJob::replay(CheckpointIn &cp, gemflash::Time until)
{
    if (!cp.sectionExists(name())) {
        return;
    }
    const ScopedCheckpointSection section(cp, name());
    flash::checkVersion(*this, cp);
    uint64_t saved = 0;
    paramIn(cp, "identity", saved);
    if (saved != identity()) {
        inform("%s is not the checkpoint's job, so it starts at its beginning",
               name());
        return;
    }
    UNSERIALIZE_SCALAR(started);
    UNSERIALIZE_SCALAR(exited);
    flash::JobGate::Progress progress;
    paramIn(cp, "start_time", progress.started);
    arrayParamIn(cp, "passed", progress.passed);
    arrayParamIn(cp, "held", progress.held);
    if (started) {
        gate->replay(std::move(progress), until, [this] { runner->start(); });
    }
}

} // namespace gem5
