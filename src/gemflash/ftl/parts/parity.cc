#include "gemflash/ftl/parts/parity.hh"

#include <algorithm>
#include <functional>

namespace gemflash
{

namespace
{

void
foldInto(Tag *sum, const std::vector<Tag> &tags)
{
    std::transform(tags.begin(), tags.end(), sum, sum, std::bit_xor<>());
}

} // namespace

Parity::Parity(OpBuilder &builder, GroupTable &table, Allocator &space,
               FtlStats &counters)
    : ops(builder), geometry(builder.geometry), groups(table),
      allocator(space), stats(counters)
{
    ops.programObserver = this;
}

Parity::Place
Parity::placeOf(const FlashOp &op) const
{
    const GroupShape &shape = geometry.shapeOf(op.group);
    const uint32_t offset = op.first - geometry.slotAt(op.group, 0);
    const uint32_t start = offset - offset % shape.stripe;
    return {shape, geometry.slotAt(op.group, start), start, offset - start};
}

Tag *
Parity::tagsAt(std::vector<Tag> &row, const Place &place) const
{
    return &row[size_t(place.inStripe % place.shape.row) *
                geometry.unitSectors];
}

Parity::Stripe &
Parity::begin(Slot key, const GroupShape &shape)
{
    // A stripe that a failure cut short is still here after its erase.
    const uint32_t *old = openStripes.find(key.value);
    Stripe &stripe = old ? stripes[*old] : stripes.take();
    openStripes.set(key.value, stripe.id);
    stripe.missing = geometry.lanes;
    stripe.stored.assign(shape.stripe / shape.wordLine, false);
    stripe.ofSent.assign(
        ops.verify ? size_t(shape.row) * geometry.unitSectors : 0, 0);
    stripe.ofStored = stripe.ofSent;
    return stripe;
}

void
Parity::adoptOpenStripes(const StartingState::UnitAt &unitAt)
{
    const Divisor &sectors = geometry.unitSectors;
    for (uint32_t group = 0; group < geometry.groups(); ++group) {
        const GroupShape &shape = geometry.shapeOf(group);
        const uint32_t begun = groups.slotsUsed(group) % shape.stripe;
        const uint32_t start = groups.slotsUsed(group) - begun;
        if (begun == 0) {
            continue;
        }
        Stripe &stripe = begin(geometry.slotAt(group, start), shape);
        stripe.missing -= begun / shape.wordLine;
        std::fill_n(stripe.stored.begin(), begun / shape.wordLine, true);
        for (uint32_t i = 0; ops.verify && i < begun * sectors; ++i) {
            stripe.ofSent[i % stripe.ofSent.size()] ^= startingTag(
                geometry, unitAt(group, start + i / sectors), i % sectors);
        }
        stripe.ofStored = stripe.ofSent;
    }
}

void
Parity::programSent(const FlashOp &program)
{
    const Place place = placeOf(program);
    Stripe &stripe = place.inStripe == 0
                         ? begin(place.key, place.shape)
                         : stripes[*openStripes.find(place.key.value)];
    if (ops.verify) {
        foldInto(tagsAt(stripe.ofSent, place), program.tags);
    }
    if (place.inStripe + place.shape.wordLine == place.shape.stripe) {
        programParity(program, stripe);
    }
}

void
Parity::programParity(const FlashOp &last, const Stripe &stripe)
{
    const Place place = placeOf(last);
    const OpBuilder::Site site = ops.siteOf(last.group);
    // The group must not close before these have ended.
    groups.append(last.group, geometry.planes, 0);
    stats.parityUnits += place.shape.row;
    stats.programmedBytes += uint64_t(place.shape.row) * geometry.unitBytes;
    for (uint32_t at = 0; at < place.shape.row; at += place.shape.wordLine) {
        FlashOp &program =
            ops.program(site, place.start + at, FlashOp::Owner::Parity);
        ops.aimAtParity(program);
        if (ops.verify) {
            std::copy_n(&stripe.ofSent[size_t(at) * geometry.unitSectors],
                        program.tags.size(), program.tags.begin());
        }
        ops.send(program, last.priority);
    }
}

void
Parity::programEnded(const FlashOp &program)
{
    const Place place = placeOf(program);
    const bool isParity = program.owner == FlashOp::Owner::Parity;
    Stripe &stripe = stripes[*openStripes.find(place.key.value)];
    if (!program.failed && !isParity) {
        stripe.stored[place.inStripe / place.shape.wordLine] = true;
        if (ops.verify) {
            foldInto(tagsAt(stripe.ofStored, place), program.tags);
        }
    }
    if (!program.failed && --stripe.missing == 0) {
        openStripes.erase(place.key.value);
        stripes.give(stripe);
    }
    if (isParity) {
        allocator.programEnded(program);
    }
}

FlashOp *
Parity::rebuild(FlashOp &read, Time now)
{
    const Place place = placeOf(read);
    const uint32_t *open = openStripes.find(place.key.value);
    Stripe *stripe = open ? &stripes[*open] : nullptr;
    Rebuild &work = rebuilds.take();
    work.read = &read;
    work.helpers = 0;
    read.failed = false;
    std::fill(read.tags.begin(), read.tags.end(), 0);
    if (ops.verify && stripe) {
        std::copy_n(tagsAt(stripe->ofStored, place), read.tags.size(),
                    read.tags.begin());
    }
    const uint32_t inRow = place.inStripe % place.shape.row;
    for (uint32_t at = inRow; at < place.shape.stripe; at += place.shape.row) {
        if (at != place.inStripe &&
            (!stripe || stripe->stored[at / place.shape.wordLine])) {
            sendHelper(work, place.start + at, /*ofParity=*/false);
        }
    }
    if (!stripe) {
        sendHelper(work, place.start + inRow, /*ofParity=*/true);
    }
    return work.helpers == 0 ? conclude(work, now) : nullptr;
}

void
Parity::sendHelper(Rebuild &rebuild, uint32_t offset, bool ofParity)
{
    const FlashOp &read = *rebuild.read;
    FlashOp &helper = ops.read(ops.siteOf(read.group), offset,
                               FlashOp::Owner::Parity, read.issuer);
    helper.count = read.count;
    helper.bytes = read.bytes;
    helper.worker = rebuild.id;
    if (ofParity) {
        ops.aimAtParity(helper);
    }
    ++rebuild.helpers;
    ops.send(helper, read.priority);
}

FlashOp *
Parity::helperEnded(const FlashOp &helper, Time now)
{
    Rebuild &work = rebuilds[helper.worker];
    work.read->failed |= helper.failed;
    foldInto(work.read->tags.data(), helper.tags);
    return --work.helpers == 0 ? conclude(work, now) : nullptr;
}

FlashOp *
Parity::conclude(Rebuild &rebuild, Time now)
{
    FlashOp &read = *rebuild.read;
    rebuilds.give(rebuild);
    read.rebuilt = true;
    read.passage.rebuilt = now;
    stats.rebuiltReads += !read.failed;
    return &read;
}

} // namespace gemflash
