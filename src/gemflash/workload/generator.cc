#include "gemflash/workload/generator.hh"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gemflash
{

Generator::Generator(const JobConfig &job, uint64_t capacitySectors,
                     uint64_t seed, uint32_t stream, uint32_t copy)
    : config(job), shape(job),
      endless(job.time_based ||
              (job.requests && job.io_size.empty() && !job.loops)),
      poisson(job.rate_process == "poisson"),
      random(seed, Purpose::Workload, stream, job.randseed),
      passesLeft(std::max(job.loops, 1U))
{
    placeRegion(capacitySectors, copy);
    // Reads and writes agree on which places are hot. Copies do not, as in
    // fio, unless they scatter.
    const uint64_t key = Random(seed, Purpose::Workload, job.randseed)() +
                         scramble(job.scatter ? 0 : copy);
    for (const Op op : {Op::Read, shape.change}) {
        if (!shape.uses(op)) {
            continue;
        }
        const JobShape::Direction &direction = shape.directions[size_t(op)];
        if (direction.largest > std::min(regionSize, passSize)) {
            refuseSetting(
                passSize < regionSize ? "io_size" : "size",
                sizeText(std::min(regionSize, passSize) * SectorBytes) +
                    " is less than one request of " +
                    sizeText(direction.largest * SectorBytes) +
                    "; raise it, or use smaller requests");
        }
        const bool once = !job.norandommap && direction.sizes.size() == 1 &&
                          direction.alignment == direction.largest;
        cursors[size_t(op)].offsets.emplace(
            shape.locality,
            (regionSize - direction.largest) / direction.alignment + 1, once,
            key);
    }
    const auto &[reads, writes, trims] = shape.directions;
    oneMap = !job.norandommap && shape.uses(Op::Read) &&
             shape.uses(Op::Write) && reads.largest == writes.largest &&
             reads.alignment == writes.alignment &&
             reads.sizes.size() == writes.sizes.size();
    findWhetherAlike();
}

void
Generator::findWhetherAlike()
{
    const Op op = shape.readShare > 0 ? Op::Read : shape.change;
    const JobShape::Direction &direction = shape.directions[size_t(op)];
    if (endless && !config.fsync && !config.scatter && !shape.paced() &&
        shape.random && config.percentage_random == 100 &&
        direction.sizes.size() == 1 &&
        (shape.readShare == 0 || shape.readShare == 1)) {
        alike = {op, config.sync && op == Op::Write, Sector{regionStart},
                 direction.sizes[0].value};
    }
}

void
Generator::placeRegion(uint64_t capacity, uint32_t copy)
{
    // A percentage is rounded down, so that requests stay aligned.
    const uint64_t step =
        shape
            .directions[size_t(shape.uses(Op::Read) ? Op::Read : shape.change)]
            .alignment;
    const auto sectors = [step](JobShape::Extent extent, uint64_t whole) {
        return extent.bytes / SectorBytes +
               uint64_t(extent.share * double(whole)) / step * step;
    };
    const std::string drive = driveEnd(capacity);
    const Wide start = sectors(shape.offset, capacity) +
                       Wide(sectors(shape.increment, capacity)) * copy;
    if (start >= capacity) {
        refuseSetting(copy ? "offset_increment" : "offset",
                      "the job would start past " + drive);
    }
    regionStart = uint64_t(start);
    regionSize =
        shape.size ? sectors(*shape.size, capacity) : capacity - regionStart;
    if (shape.size && shape.size->share > 0) {
        regionSize = std::min(regionSize, capacity - regionStart);
    }
    if (regionSize > capacity - regionStart) {
        refuseSetting("size", config.size + " reaches past " + drive);
    }
    passSize = shape.ioSize ? sectors(*shape.ioSize, regionSize) : regionSize;
}

bool
Generator::next(TimedCommand &into)
{
    if (alike) {
        const auto op = size_t(alike->op);
        into = {0, *alike};
        into.command.first.value +=
            cursors[op].offsets->draw(random) * shape.directions[op].alignment;
        return true;
    }
    if (config.fsync && unflushed == config.fsync) {
        unflushed = 0;
        into = {time, {Op::Flush, false, {}, 0}};
        return true;
    }
    if (passesLeft == 0) {
        return false;
    }
    const bool mixed = shape.readShare > 0 && shape.readShare < 1;
    const Op op = (mixed ? random.fraction() : 0) < shape.readShare
                      ? Op::Read
                      : shape.change;
    const auto &sizes = shape.directions[size_t(op)].sizes;
    const uint64_t sectors =
        sizes.size() == 1 ? sizes[0].value : pick(sizes, random.fraction());
    if (!endless && !fitsPass(sectors)) {
        into = {time, {Op::Flush, false, {}, 0}};
        return config.end_fsync;
    }
    pace(op, sectors);
    unflushed += op == Op::Write;
    into = {time,
            {op, config.sync && op == Op::Write,
             Sector{regionStart + place(op, sectors)}, sectors}};
    return true;
}

Writing
Generator::writing(uint64_t requests) const
{
    if (!shape.uses(Op::Write) || config.runtime ||
        (endless && requests == NoLimit)) {
        return {};
    }
    if (config.number_ios) {
        requests =
            std::min<Wide>(requests, Wide(config.number_ios) * passesLeft);
    }
    double all =
        double(requests) * shape.directions[size_t(Op::Write)].meanSectors();

    if (!endless) {
        all = std::min(all, double(passSize) * double(passesLeft));
    }
    all *= 1 - shape.readShare;
    const bool spreads = shape.locality.kind == Locality::Kind::Uniform;
    return {all, spreads ? std::min(all, double(regionSize)) : 0};
}

Rehearsal
Generator::rehearsal() const
{
    Rehearsal own;
    own.first = {regionStart};
    own.sectors = regionSize;
    if (!shape.uses(shape.change)) {
        return own;
    }
    // The copy keeps the region and the hot places, but draws anew.
    const auto changes = std::make_shared<Generator>(*this);
    JobShape::Direction &direction =
        changes->shape.directions[size_t(shape.change)];
    const double requests =
        double(std::exchange(direction.requestsPerSecond, 0));
    const double byBytes = double(std::exchange(direction.bytesPerSecond, 0)) /
                           (direction.meanSectors() * SectorBytes);
    changes->random = random.keyed(Purpose::Precondition);
    changes->shape.readShare = 0;
    changes->config.fsync = 0;
    changes->endless = true;
    changes->findWhetherAlike();

    own.commands = changes;
    own.writes = shape.change == Op::Write;
    own.share = 1 - shape.readShare;
    own.rate = (requests > 0 && byBytes > 0 ? std::min(requests, byBytes)
                                            : requests + byBytes) /
               own.share;
    return own;
}

/**
 * Counts a request in this pass over the region, or else starts the next pass.
 * Returns false if no pass is left.
 */
bool
Generator::fitsPass(uint64_t sectors)
{
    if (movedInPass + sectors > passSize ||
        (config.number_ios && madeInPass == config.number_ios)) {
        movedInPass = madeInPass = 0;
        --passesLeft;
        for (Cursor &cursor : cursors) {
            cursor.following = 0;
        }
    }
    movedInPass += sectors;
    ++madeInPass;
    return passesLeft > 0;
}

uint64_t
Generator::place(Op op, uint64_t sectors)
{
    Cursor &cursor = cursors[size_t(op)];
    uint64_t first = cursor.following;
    if (shape.random && (config.percentage_random == 100 ||
                         random.fraction() * 100 < config.percentage_random)) {
        first = (oneMap ? cursors[0] : cursor).offsets->draw(random) *
                shape.directions[size_t(op)].alignment;
    } else if (first + sectors > regionSize) {
        first = 0;
    }
    cursor.following = first + sectors;
    const uint64_t step = shape.directions[size_t(op)].alignment;
    return config.scatter ? cursor.offsets->scattered(first / step) * step
                          : first;
}

void
Generator::pace(Op op, uint64_t sectors)
{
    const JobShape::Direction &direction = shape.directions[size_t(op)];
    if (!direction.limited()) {
        return;
    }
    const auto seconds = [](uint64_t count, uint64_t perSecond) {
        return perSecond ? double(count) / double(perSecond) : 0;
    };
    double gap =
        std::max(seconds(1, direction.requestsPerSecond),
                 seconds(sectors * SectorBytes, direction.bytesPerSecond));
    if (poisson) {
        gap *= -std::log1p(-random.fraction());
    }
    Time &due = cursors[size_t(op)].due;
    time = std::max(time, due);
    due = later(due, gap * double(Second));
}

} // namespace gemflash
