#include "gemflash/ftl/waf/waf_ftl.hh"

#include "gemflash/media/starting_state.hh"

namespace gemflash
{

WafFtl::WafFtl(const FtlContext &context, double amplification)
    : BasicFtl(context), factor(amplification),
      order(geometry, settings.allocation_order), domains(geometry.domains)
{
    stats.derive("factor", StatUnit::Ratio, "The write amplification assumed",
                 [this] { return factor; });
    stats.derive("read_only", StatUnit::Count, "1 once a block has worn out",
                 [this] { return double(worn); });
}

void
WafFtl::precondition(const StartOptions &)
{
    const GroupShape &shape = geometry.normal;
    const StartingState state(ops, [this](uint32_t group) {
        return domains[geometry.domainOf(group)].host.offset;
    });
    for (uint32_t domain = 0; domain < geometry.domains; ++domain) {
        // The domains start out of step, so a short run has its share of
        // erases and of collection.
        const uint32_t rows =
            uint64_t(shape.slots / shape.row) * domain / geometry.domains;
        const uint32_t first = geometry.firstNormalGroup(domain);
        domains[domain] = {{first, rows * shape.row, 0},
                           {first + 1, rows * shape.row, 0},
                           (domain + 0.5) * shape.row / geometry.domains};
        state.markGroup(first);
        state.markGroup(first + 1);
    }
}

void
WafFtl::visit(Archive &archive)
{
    archive(order, domains, turn, worn);
}

bool
WafFtl::read(Unit unit, uint64_t token, Issuer issuer)
{
    hostReads.read(unit, order.slotOf(unit), token, issuer);
    return true;
}

FlashOp &
WafFtl::makeProgram(FlashOp::Owner owner, Cursor &cursor)
{
    const uint32_t wordLine = geometry.normal.wordLine;
    FlashOp &program =
        ops.program(ops.siteOf(cursor.group), cursor.offset, owner);
    cursor.offset += wordLine;
    stats.programmedBytes += uint64_t(wordLine) * geometry.unitBytes;
    return program;
}

size_t
WafFtl::write(const UnitWrite *units, size_t count)
{
    if (worn) {
        return 0;
    }
    Domain &domain = domains[order.domainAt(turn)];
    turn = (turn + 1) % order.turns();
    count = std::min<size_t>(count, geometry.programUnit);
    const uint32_t wordLine = geometry.normal.wordLine;
    size_t slots = 0;
    for (; slots < count; slots += wordLine) {
        FlashOp &program = makeProgram(FlashOp::Owner::Host, domain.host);
        for (size_t i = slots; i < std::min(count, slots + wordLine); ++i) {
            const UnitWrite &one = units[i];
            program.members.push_back({one.unit, one.token, one.issuer});
        }
        ops.send(program, Transaction::Priority::Ordered);
        eraseNextIfFull(domain.host);
        if (worn) {
            count = std::min(count, slots + wordLine);
        }
    }
    stats.hostUnits += count;
    stats.updatedUnits += count;
    stats.paddedUnits += slots - count;
    domain.owed += (factor - 1) * double(slots);
    for (; domain.owed >= geometry.normal.row && !worn;
         domain.owed -= geometry.normal.row) {
        collectRow(domain.collection);
    }
    return count;
}

uint32_t
WafFtl::groupAfter(uint32_t group) const
{
    const uint32_t inDomain = group % geometry.groupsPerDomain;
    return inDomain + 2 < geometry.groupsPerDomain
               ? group + 2
               : group - inDomain + inDomain % 2;
}

void
WafFtl::collectRow(Cursor &cursor)
{
    const GroupShape &shape = geometry.normal;
    const OpBuilder::Site victim = ops.siteOf(groupAfter(cursor.group));
    for (uint32_t slot = 0; slot < shape.row; slot += geometry.slotsPerPage) {
        FlashOp &read =
            ops.read(victim, cursor.offset + slot, FlashOp::Owner::Collection);
        while (ops.extend(read, read.first + read.count)) {
        }
        ops.send(read, Transaction::Priority::Ordered);
    }
    for (uint32_t lane = 0; lane < geometry.lanes; ++lane) {
        FlashOp &program = makeProgram(FlashOp::Owner::Collection, cursor);
        for (uint32_t i = 0; i < shape.wordLine; ++i) {
            // Made-up units, scattered over the map as a victim's are.
            const Unit unit{scramble(program.first.value + i) %
                            plan.hostUnits};
            program.members.push_back({unit, 0, DriveItself});
        }
        ops.send(program, Transaction::Priority::Ordered);
    }
    stats.movedUnits += shape.row;
    stats.victimUnits += shape.row;
    eraseNextIfFull(cursor);
}

void
WafFtl::eraseNextIfFull(Cursor &cursor)
{
    if (cursor.offset < geometry.normal.slots) {
        return;
    }
    const uint32_t next = groupAfter(cursor.group);
    // A round's erases may all still be queued, so the wear is counted here
    // and not read from the die.
    cursor = {next, 0, cursor.rounds + (next <= cursor.group)};
    const DieSettings &die =
        ops.backend.die(geometry.dieOfDomain(geometry.domainOf(next)))
            .settings();
    if (die.pe_cycles + cursor.rounds >= die.endurance) {
        worn = true;
        return;
    }
    ++stats.collections;
    for (uint32_t lane = 0; lane < geometry.lanes; ++lane) {
        FlashOp *erase = ops.erase(next, lane);
        GEMFLASH_CHECK(erase);
        ops.send(*erase, Transaction::Priority::Ordered);
    }
}

void
WafFtl::finished(Transaction &transaction)
{
    FlashOp &op = returned(transaction);
    const bool forHost = op.owner == FlashOp::Owner::Host;
    const bool isRead = op.kind == Transaction::Kind::Read;
    if (forHost && isRead) {
        client.unitsRead(op);
    } else if (forHost) {
        for (const FlashOp::Member &member : op.members) {
            client.unitWritten(member.token, op);
        }
    }
    ops.retire(op);
    if (!isRead) {
        client.writesChanged();
    }
    dispatch();
}

} // namespace gemflash
