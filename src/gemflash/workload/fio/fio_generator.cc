#include "gemflash/workload/fio/fio_generator.hh"

namespace gemflash
{

FioGenerator::FioGenerator(const std::shared_ptr<const FioRules> &job,
                           uint64_t capacitySectors, uint64_t seed,
                           uint32_t stream, uint32_t copy)
    : rules(job),
      ownSeed(seed, Purpose::Workload, stream, job->config.randseed),
      files(job, capacitySectors, copy,
            Random(seed, Purpose::Workload, job->config.randseed), ownSeed),
      passes(*job, files.setting.layout), rates(*job), thinker(*job),
      readBack(job->mapped, job->config.numjobs),
      ramping(job->config.ramp_time > 0)
{
    checkMemory();
}

void
FioGenerator::checkMemory() const
{
    constexpr uint64_t MostFiles = 1 << 20;
    constexpr double MostMapBytes = 0x1p31;
    const JobConfig &job = rules->config;
    const uint64_t allFiles = uint64_t(job.nrfiles) * job.numjobs;
    if (allFiles > MostFiles) {
        refuseSetting("nrfiles",
                      "the job's copies together would have more "
                      "than the limit of 1,048,576 files; lower it");
    }
    if (rules->mapped && !files.setting.shuffles &&
        double(files.setting.blocks) / 8 * double(allFiles) > MostMapBytes) {
        refuseSetting(
            "norandommap",
            "the random maps of the job's copies would take more "
            "than the limit of 2 GiB; add norandommap, or lower size");
    }
}

void
FioGenerator::checkReadBack(uint64_t mostRequests) const
{
    const JobConfig &job = rules->config;
    if (rules->verifies && job.do_verify && !job.runtime) {
        const Writing all = writing(mostRequests);
        readBack.check(
            std::min(all.sectors, double(passes.bytesInPass()) / SectorBytes) /
            rules->shape.directions[size_t(Op::Write)].meanSectors());
    }
}

bool
FioGenerator::next(TimedCommand &into)
{
    if (given == made.size()) {
        made.clear();
        given = 0;
    }
    while (made.empty()) {
        switch (phase) {
            case Phase::BetweenPasses:
                beginPass();
                break;
            case Phase::Requesting:
                if (!passes.goesOn() || !request()) {
                    endPass();
                }
                break;
            case Phase::ReadingBack:
                readBackOne();
                break;
            case Phase::Ended:
                return false;
        }
    }
    into = made[given++];
    return true;
}

void
FioGenerator::setClock(Time now)
{
    clock = now;
    if (ramping && now >= rules->config.ramp_time) {
        ramping = false;
        writes = 0;
        passes.endRamp();
        thinker.endRamp();
        rates.restart(now);
    }
}

void
FioGenerator::beginPass()
{
    phase =
        passes.begin(files.allRetired()) ? Phase::Requesting : Phase::Ended;
    files.closeAll();
    if (rules->config.randrepeat && !rules->config.randseed) {
        files.setting.draws = FioDraws(ownSeed, rules->verifies);
    }
}

/** Makes the pass's next request; false if its files are used up. */
bool
FioGenerator::request()
{
    while (FioFile *file = files.nextFile()) {
        if (flushIsDue()) {
            flush();
            return true;
        }
        const Op drawn = direction();
        const Op op =
            rules->shape.trimsFirst && !file->trimmed ? Op::Trim : drawn;
        const bool leads = leadsRun();
        const std::optional<ByteSpan> span =
            file->trimmed ? file->trimmed
                          : file->place(files.setting, op, leads);
        if (span) {
            file->trimmed = op == drawn ? std::nullopt : span;
            issue(op, files.onDrive(*file, *span), rates.due(drawn));
            return true;
        }
        files.retire(*file);
    }
    return false;
}

/** A mixed job flushes again after each read, until it next writes. */
bool
FioGenerator::flushIsDue() const
{
    const uint64_t interval = rules->config.fsync;
    return interval && writes && writes % interval == 0 && !justFlushed;
}

Op
FioGenerator::direction()
{
    const JobShape &shape = rules->shape;
    if (!rules->mixed()) {
        return shape.readShare > 0 ? Op::Read : shape.change;
    }
    const bool reads = files.setting.draws.mix.fraction() < shape.readShare;
    return rates.choose(reads ? Op::Read : Op::Write, clock);
}

bool
FioGenerator::leadsRun()
{
    const bool leads = leftInRun == 0;
    leftInRun = (leads ? rules->runLength : leftInRun) - 1;
    return leads;
}

void
FioGenerator::issue(Op op, ByteSpan span, Time due)
{
    const JobConfig &job = rules->config;
    if (due > clock && !rules->offloads) {
        pause();
    }
    made.push_back(
        {due,
         {op, job.sync && op == Op::Write, Sector{span.first / SectorBytes},
          span.bytes / SectorBytes}});
    justFlushed = false;
    passes.count(op, span.bytes);
    rates.spend(op, span.bytes, files.setting.draws.gaps);
    if (op == Op::Write) {
        ++writes;
        if (rules->verifies && job.do_verify) {
            readBack.add(span);
        }
    }
    if (job.thinktime && thinker.thinksAfterRequest()) {
        pause(job.thinktime);
    } else if (op == Op::Trim && rules->shape.trimsFirst) {
        pause();
    }
}

void
FioGenerator::endPass()
{
    pause();
    if (rules->config.end_fsync && rules->mayWrite && !justFlushed) {
        for (uint32_t file = 0; file < rules->config.nrfiles; ++file) {
            flush();
        }
    }
    justFlushed = false;
    phase = Phase::BetweenPasses;
    if (rules->verifies && rules->config.do_verify) {
        files.closeAll();
        phase = Phase::ReadingBack;
    }
}

/** No rate or thinktime holds these reads back, but both count them. */
void
FioGenerator::readBackOne()
{
    const std::optional<ByteSpan> span = readBack.take();
    if (!span) {
        pause();
        phase = Phase::BetweenPasses;
        return;
    }
    made.push_back({0,
                    {Op::Read, false, Sector{span->first / SectorBytes},
                     span->bytes / SectorBytes}});
    passes.countReadBack(span->bytes);
    thinker.countReadBack();
    rates.spend(Op::Read, span->bytes, files.setting.draws.gaps);
}

/** The job waits for its flush, as it does with libaio. */
void
FioGenerator::flush()
{
    made.push_back({0, {Op::Flush, false, {}, 0}});
    justFlushed = true;
    pause();
}

void
FioGenerator::pause(Time length)
{
    made.push_back({length, {Pause, false, {}, 0}});
    thinker.queueEmptied();
}

Writing
FioGenerator::writing(uint64_t requests) const
{
    const JobShape &shape = rules->shape;
    if (!shape.uses(Op::Write) || rules->config.runtime ||
        (rules->endless && requests == NoLimit)) {
        return {};
    }
    const double all =
        (1 - shape.readShare) *
        std::min(std::min(double(requests), passes.mostRequests()) *
                     shape.directions[size_t(Op::Write)].meanSectors(),
                 passes.mostBytes() / SectorBytes);
    const double regions = double(files.setting.layout.region) *
                           rules->config.nrfiles / SectorBytes;
    const bool spreads = shape.locality.kind == Locality::Kind::Uniform;
    return {all, spreads ? std::min(all, regions) : 0};
}

Rehearsal
FioGenerator::rehearsal() const
{
    const FileLayout &layout = files.setting.layout;
    const JobShape &shape = rules->shape;
    Rehearsal own;
    own.first = {layout.regionStart(0) / SectorBytes};
    own.sectors =
        (layout.regionStart(rules->config.nrfiles - 1) + layout.region) /
            SectorBytes -
        own.first.value;
    if (!shape.uses(shape.change)) {
        return own;
    }
    // The copy keeps the files and the hot places, but draws anew.
    const auto changing = std::make_shared<FioRules>(*rules);
    changing->shape.readShare = 0;
    changing->endless = true;
    changing->verifies = changing->config.randrepeat = false;
    const auto changes = std::make_shared<FioGenerator>(*this);
    changes->rules = changes->files.setting.rules = changing;
    changes->passes = FioPasses(*changing, layout);
    changes->files.setting.skewDraws = ownSeed.keyed(Purpose::Precondition, 0);
    changes->files.setting.draws =
        FioDraws(ownSeed.keyed(Purpose::Precondition, 1), false);

    own.commands = changes;
    own.writes = shape.change == Op::Write;
    own.share = 1 - shape.readShare;
    own.rate = rates.bytesPerSecond(shape.change) / own.share / SectorBytes /
               shape.directions[size_t(shape.change)].meanSectors();
    return own;
}

} // namespace gemflash
