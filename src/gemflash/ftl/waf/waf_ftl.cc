#include "gemflash/ftl/waf/waf_ftl.hh"

#include <cmath>
#include <utility>

namespace gemflash
{

using Kind = Transaction::Kind;
using Owner = FlashOp::Owner;

void
WafFtl::check(const FtlSettings &settings, const DieSettings &die,
              double givenFactor)
{
    Stripe::checkOrder(settings.allocation_order);
    if (givenFactor > 0 && givenFactor < 1) {
        refuseSetting("ftl.waf", "the host's own writes count too; use at "
                                 "least 1, or 0 to derive it from the spare");
    }
    for (const auto &[key, used] :
         {std::pair{"nand.bad_blocks", die.bad_blocks > 0},
          std::pair{"nand.program_fail_rate", die.program_fail_rate > 0},
          std::pair{"nand.erase_fail_rate", die.erase_fail_rate > 0},
          std::pair{"ftl.slc_blocks", settings.slc_blocks > 0}}) {
        if (used) {
            refuseSetting(key, "ftl.mapping waf manages no blocks; use 0, or "
                               "ftl.mapping page");
        }
    }
}

double
WafFtl::derivedFactor(const Layout &layout)
{
    // A victim's valid share d solves d = exp(-a (1 - d)) for oldest-first.
    // Greedy behaves as that does with half a unit more in each group.
    const double c = 1 + 0.5 / layout.normal.slots;
    const double a = c * double(layout.workingSlots()) / double(layout.units);
    double low = 0;
    double high = 1 / a;
    for (int i = 0; i < 60; ++i) {
        const double d = (low + high) / 2;
        (d < std::exp(-a * (1 - d)) ? low : high) = d;
    }
    return std::max(1.0, 1 / (1 - low) / c);
}

WafFtl::WafFtl(const FtlSettings &settings, double givenFactor,
               const Layout &shape, Backend &below, FtlClient &above,
               const StartOptions &options)
    : layout(shape), backend(below), client(above),
      factor(givenFactor > 0 ? givenFactor : derivedFactor(shape)),
      stripe(shape, settings.allocation_order), dies(shape.dies)
{
    const char *needsMap = options.verify         ? "verify mode"
                           : options.victimPolicy ? "a victim policy"
                           : options.precondition == "empty" ? "an empty start"
                                                             : nullptr;
    if (needsMap) {
        refuseSetting("ftl.mapping",
                      format("waf keeps no map, which %s needs; drop that, or "
                             "use page",
                             needsMap));
    }
    stats.derive("factor", StatUnit::Ratio, "The write amplification assumed",
                 [this] { return factor; });
    stats.derive("read_only", StatUnit::Count, "1 once a block has worn out",
                 [this] { return double(worn); });
}

void
WafFtl::precondition(const StartOptions &)
{
    const GroupShape &shape = layout.normal;
    for (uint32_t die = 0; die < layout.dies; ++die) {
        // The dies start out of step, so a short run has its share of erases
        // and of collection.
        const uint32_t rows =
            uint64_t(shape.slots / shape.row) * die / layout.dies;
        const uint32_t first = die * layout.groupsPerDie;
        dies[die] = {{first, rows * shape.row, 0},
                     {first + 1, rows * shape.row, 0},
                     (die + 0.5) * shape.row / layout.dies};
        for (uint32_t block = 0; block < 2; ++block) {
            for (uint32_t plane = 0; plane < layout.planes; ++plane) {
                BlockState &state =
                    backend.die(die).cells().block({plane, block, 0});
                state.nextPage = rows * shape.wordLinePages;
                state.programs = rows > 0;
            }
        }
    }
}

void
WafFtl::visit(Archive &archive)
{
    archive(stripe, dies, turn, worn);
}

FlashOp &
WafFtl::make(Kind kind, Owner owner, Slot slot)
{
    FlashOp &op = ops.take();
    op.kind = kind;
    op.owner = owner;
    op.priority = Transaction::Priority::Ordered;
    op.first = slot;
    op.group = layout.groupOf(slot);
    op.channel = layout.dieOf(op.group) / layout.diesPerChannel;
    op.die = layout.dieOf(op.group) % layout.diesPerChannel;
    const SlotPlace place =
        layout.place(layout.normal, slot - layout.slotAt(op.group, 0));
    op.at = {place.plane, op.group % layout.groupsPerDie, place.page};
    op.column = place.slot * layout.unitBytes;
    op.bytes = kind == Kind::Erase ? 0 : layout.pageBytes;
    op.retry = 0;
    op.members.clear();
    return op;
}

FlashOp &
WafFtl::makeProgram(Owner owner, Cursor &cursor)
{
    const Slot slot = layout.slotAt(cursor.group, cursor.offset);
    cursor.offset += layout.normal.wordLine;
    stats.programmedBytes +=
        uint64_t(layout.normal.wordLine) * layout.unitBytes;
    return make(Kind::Program, owner, slot);
}

bool
WafFtl::read(Unit unit, uint64_t token)
{
    const Slot slot = stripe.slotOf(unit);
    if (!gathered || gathered->token != token ||
        gathered->unit + gathered->count != unit ||
        gathered->first + gathered->count != slot ||
        gathered->column + gathered->bytes == layout.pageBytes) {
        sendGathered();
        gathered = &make(Kind::Read, Owner::Host, slot);
        gathered->priority = Transaction::Priority::Read;
        gathered->unit = unit;
        gathered->token = token;
        gathered->count = gathered->bytes = 0;
    }
    ++gathered->count;
    gathered->bytes += layout.unitBytes;
    return true;
}

void
WafFtl::sendGathered()
{
    if (gathered) {
        ++stats.hostPageReads;
        backend.enqueue(*std::exchange(gathered, nullptr));
    }
}

size_t
WafFtl::write(const UnitWrite *units, size_t count)
{
    if (worn) {
        return 0;
    }
    DieState &die = dies[stripe.dieAt(turn)];
    turn = (turn + 1) % stripe.turns();
    count = std::min<size_t>(count, layout.programUnit);
    const uint32_t wordLine = layout.normal.wordLine;
    size_t slots = 0;
    for (; slots < count; slots += wordLine) {
        FlashOp &program = makeProgram(Owner::Host, die.host);
        for (size_t i = slots; i < std::min(count, slots + wordLine); ++i) {
            program.members.push_back({units[i].unit, units[i].token});
        }
        backend.enqueue(program);
        eraseNextIfFull(die.host);
        if (worn) {
            count = std::min(count, slots + wordLine);
        }
    }
    stats.hostUnits += count;
    stats.updatedUnits += count;
    stats.paddedUnits += slots - count;
    die.owed += (factor - 1) * double(slots);
    for (; die.owed >= layout.normal.row && !worn;
         die.owed -= layout.normal.row) {
        collectRow(die.collection);
    }
    return count;
}

uint32_t
WafFtl::groupAfter(uint32_t group) const
{
    const uint32_t block = group % layout.groupsPerDie;
    return block + 2 < layout.groupsPerDie ? group + 2
                                           : group - block + block % 2;
}

void
WafFtl::collectRow(Cursor &cursor)
{
    const GroupShape &shape = layout.normal;
    const Slot from = layout.slotAt(groupAfter(cursor.group), cursor.offset);
    for (uint32_t slot = 0; slot < shape.row; slot += layout.slotsPerPage) {
        backend.enqueue(make(Kind::Read, Owner::Collection, from + slot));
    }
    for (uint32_t plane = 0; plane < layout.planes; ++plane) {
        FlashOp &program = makeProgram(Owner::Collection, cursor);
        for (uint32_t i = 0; i < shape.wordLine; ++i) {
            // Stand-ins, scattered over the map as a victim's units are.
            program.members.push_back(
                {{scramble(program.first.value + i) % layout.hostUnits}, 0});
        }
        backend.enqueue(program);
    }
    stats.movedUnits += shape.row;
    stats.victimUnits += shape.row;
    eraseNextIfFull(cursor);
}

void
WafFtl::eraseNextIfFull(Cursor &cursor)
{
    if (cursor.offset < layout.normal.slots) {
        return;
    }
    const uint32_t next = groupAfter(cursor.group);
    // Every erase of the stream's round may still be waiting, so they are
    // counted here and not read from the die.
    cursor = {next, 0, cursor.rounds + (next <= cursor.group)};
    const DieSettings &die = backend.die(layout.dieOf(next)).settings();
    if (die.pe_cycles + cursor.rounds >= die.endurance) {
        worn = true;
        return;
    }
    ++stats.collections;
    for (uint32_t plane = 0; plane < layout.planes; ++plane) {
        backend.enqueue(
            make(Kind::Erase, Owner::Collection,
                 layout.slotAt(next, plane * layout.normal.wordLine)));
    }
}

void
WafFtl::dispatch()
{
    sendGathered();
    backend.dispatch();
}

void
WafFtl::finished(Transaction &transaction)
{
    auto &op = static_cast<FlashOp &>(transaction);
    GEMFLASH_CHECK(op.violation == Violation::None);
    const bool forHost = op.owner == Owner::Host;
    const bool isRead = op.kind == Kind::Read;
    if (forHost && isRead) {
        client.unitsRead(op);
    } else if (forHost) {
        for (const FlashOp::Member &member : op.members) {
            client.unitWritten(member.token, op);
        }
    }
    ops.give(op);
    if (!isRead) {
        client.writesChanged();
    }
    dispatch();
}

std::string
WafFtl::describe() const
{
    return format("the FTL has %zu flash operations out", ops.inUse());
}

} // namespace gemflash
