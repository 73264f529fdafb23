#include "gemflash/channel/bench/bench.hh"

namespace gemflash
{
namespace
{

using Kind = Transaction::Kind;

constexpr uint64_t LargestTransfer = uint64_t(1) << 30;

void
require(bool condition, const std::string &verb, const std::string &remedy)
{
    if (!condition) {
        throw InputError(verb + ": " + remedy);
    }
}

std::optional<Kind>
transactionKind(const std::string &verb)
{
    for (const Kind kind :
         {Kind::Read, Kind::Program, Kind::Erase, Kind::Copyback}) {
        if (verb == nameOf(kind)) {
            return kind;
        }
    }
    return {};
}

} // namespace

Bench::Bench(Channel &driven, EventQueue &events, uint64_t seed, bool keepData,
             const std::string &traceFile)
    : channel(driven), keepsData(keepData), port(driven),
      disturbed(driven.dieCount())
{
    channel.start(events, *this, 0, seed,
                  keepData ? Contents::Bytes : Contents::Nothing);
    join(events);
    if (!traceFile.empty()) {
        channel.traceTo(trace.emplace(traceFile));
    }
}

void
Bench::post(const std::string &verb, const Numbers &numbers,
            const std::string &data)
{
    require(port.now() <= now(), verb, "let the last step end first");
    port.waitUntil(now());
    Step &step = steps.emplace_back();
    step.start = step.end = now();
    step.data.assign(data.begin(), data.end());
    try {
        if (const auto kind = transactionKind(verb)) {
            postTransaction(step, *kind, numbers);
        } else if (verb == "transfer") {
            postTransfer(step, numbers);
        } else {
            postCycles(step, verb, numbers.empty() ? 0 : numbers.front());
        }
    } catch (const InputError &) {
        steps.pop_back();
        throw;
    }
}

void
Bench::postCycles(Step &step, const std::string &verb, uint64_t number)
{
    if (verb == "delay") {
        require(number <= 86400 * Second, verb, "wait at most a day at once");
        port.waitUntil(step.end = now() + number);
        return;
    }
    require(unfinished == 0, verb,
            "transactions have the bus; send cycles once they have ended");
    if (verb == "enable") {
        const uint32_t ways = channel.settings().ways;
        require(number < ways, verb,
                format("there is no way %lu; use 0 to %u", number, ways - 1));
        step.violation = port.enable(number);
    } else if (verb == "command") {
        step.violation = port.command(number);
    } else if (verb == "address") {
        for (const uint8_t byte : step.data) {
            step.violation = port.address(byte);
        }
    } else if (verb == "din") {
        require(!step.data.empty(), verb, "give at least one byte");
        step.violation = port.write(step.data);
    } else if (verb == "dout") {
        require(number > 0 && number <= LargestTransfer, verb,
                "ask for between 1 byte and 1GiB");
        step.data.resize(number);
        step.returnsData = true;
        step.violation = port.read(step.data);
    } else {
        require(verb == "wait", verb, "the bench has no such step");
        port.waitUntil(port.readyAt());
    }
    disturbed.assign(disturbed.size(), true);
    step.die = port.refusedBy();
    step.at = channel.die(step.die).commands().refusedAt();
    step.end = port.now();
}

void
Bench::sizeData(Step &step, bool write, uint64_t bytes) const
{
    require(step.data.empty() || step.data.size() == bytes, "data",
            format("%zu bytes are given, but the write takes %lu",
                   step.data.size(), bytes));
    require(step.data.empty() || keepsData, "data",
            "this bench keeps none; make it with keep_data=True");
    step.returnsData = !write;
    if (!write && keepsData) {
        step.data.assign(bytes, 0xFF);
    }
}

void
Bench::postTransaction(Step &step, Kind kind, const Numbers &numbers)
{
    const std::string verb = nameOf(kind);
    require(numbers.size() == 12, verb, "give twelve numbers");
    // Saturate, so that the die refuses a number that exceeds 32 bits.
    auto number = numbers.begin();
    const auto next = [&number] {
        return uint32_t(std::min<uint64_t>(*number++, NoIndex));
    };
    Transaction one;
    one.kind = kind;
    one.die = next();
    one.at = {next(), next(), next()};
    one.column = next();
    one.bytes = next();
    one.slc = next();
    const uint32_t priority = next();
    one.retry = next();
    one.source = {next(), next(), next()};
    require(one.die < channel.dieCount(), verb,
            format("there is no die %u; use 0 to %u", one.die,
                   channel.dieCount() - 1));
    one.priority = Transaction::Priority(std::min(priority, 2U));
    require(kind == Kind::Read || one.priority != Transaction::Priority::Read,
            verb, "only a read can have the priority 'read'");
    if (kind == Kind::Read || kind == Kind::Program) {
        const bool write = kind == Kind::Program;
        const uint64_t pages = write && !one.slc ? shape().wordLinePages() : 1;
        require(one.bytes > 0 && one.bytes <= LargestTransfer / pages, verb,
                "move between 1 byte and 1GiB");
        sizeData(step, write, pages * one.bytes);
    } else {
        one.column = one.bytes = 0;
        one.at.page = kind == Kind::Erase ? 0 : one.at.page;
    }
    ++unfinished;
    submit(step, one, 0);
    unfinished -= step.parts == 0;
}

void
Bench::postTransfer(Step &step, const Numbers &numbers)
{
    require(numbers.size() == 5, "transfer", "give five numbers");
    const Transfer transfer{&step,
                            numbers[0] != 0,
                            numbers[1],
                            numbers[2],
                            numbers[3] ? Striping::PlaneFirst
                                       : Striping::DieFirst,
                            std::max<uint64_t>(numbers[4], 1)};
    const DieSettings &die = shape();
    const Wide capacity = Wide(channel.dieCount()) * die.planes * die.blocks *
                          die.pages * die.page_size;
    require(transfer.bytes > 0 && transfer.bytes <= LargestTransfer,
            "transfer", "move between 1 byte and 1GiB");
    require(Wide(transfer.offset) + transfer.bytes <= capacity, "transfer",
            format("it ends beyond the channel's %lu bytes; lower its offset",
                   uint64_t(capacity)));
    const uint64_t wordLine = die.wordLinePages() * die.page_size;
    require(!transfer.write || die.wordLinePages() == 1 ||
                (transfer.offset % wordLine == 0 &&
                 transfer.bytes % wordLine == 0),
            "transfer",
            "a one-shot die writes whole word lines; use multiples of " +
                sizeText(wordLine));
    sizeData(step, transfer.write, transfer.bytes);
    ++unfinished;
    transfers.push_back(transfer);
    admitTransfers();
}

void
Bench::admitTransfers()
{
    const DieSettings &die = shape();
    while (!transfers.empty() &&
           unfinished - transfers.size() < transfers.front().depth) {
        const Transfer transfer = transfers.front();
        transfers.pop_front();
        Step &step = *transfer.step;
        step.start = step.end = now();
        const uint32_t pages = transfer.write ? die.wordLinePages() : 1;
        for (uint64_t done = 0; done < transfer.bytes;) {
            const uint64_t offset = transfer.offset + done;
            Transaction one;
            one.kind = transfer.write ? Kind::Program : Kind::Read;
            one.column = offset % die.page_size;
            one.bytes =
                std::min(die.page_size - one.column, transfer.bytes - done);
            stripe(one, offset / die.page_size, transfer.order, die,
                   channel.dieCount());
            submit(step, one, done);
            done += uint64_t(pages) * one.bytes;
        }
        unfinished -= step.parts == 0;
    }
}

void
Bench::submit(Step &step, const Transaction &transaction, size_t dataAt)
{
    if (disturbed[transaction.die]) {
        // Raw cycles may have left the die busy, suspended or in mid-command,
        // and the channel expects it idle.
        Die &die = channel.die(transaction.die);
        Violation broken = port.close();
        if (broken == Violation::None) {
            broken = die.array().suspended()
                         ? die.commands().refuse(Violation::Sequence,
                                                 transaction.at)
                         : die.commands().occupy(now(), 0);
        }
        if (broken != Violation::None) {
            step.violation = broken;
            step.die = transaction.die;
            step.at = transaction.at;
            return;
        }
        disturbed[transaction.die] = false;
    }
    Part &part = parts.take();
    static_cast<Transaction &>(part) = transaction;
    part.step = &step;
    part.data = step.data.empty() ? nullptr : &step.data[dataAt];
    ++step.parts;
    channel.enqueue(part);
}

void
Bench::finished(Transaction &transaction)
{
    auto &part = static_cast<Part &>(transaction);
    Step &step = *part.step;
    if (step.violation == Violation::None && !step.failed) {
        const bool badSource = part.kind == Kind::Copyback &&
                               !channel.die(0).cells().holds(part.source);
        step.violation = part.violation;
        step.failed = part.failed;
        step.die = part.die;
        step.at = badSource ? part.source : part.at;
    }
    step.end = std::max(step.end, part.finished);
    parts.give(part);
    if (--step.parts == 0) {
        --unfinished;
        admitTransfers();
        if (draining && unfinished == 0) {
            release(false);
        }
    }
}

void
Bench::release(bool drain)
{
    channel.dispatch();
    draining = drain && unfinished > 0;
    if (!draining) {
        waiting = true;
        scheduleLast(std::max(now(), port.now()), 0);
    }
}

void
Bench::handle(uint8_t, uint32_t)
{
    waiting = false;
    if (whenIdle) {
        whenIdle();
    }
}

std::vector<Bench::Row>
Bench::collect()
{
    require(unfinished == 0, "collect", "let the transactions end first");
    std::vector<Row> rows;
    for (Step &step : steps) {
        rows.emplace_back(
            nameOf(step.violation), step.failed, step.die, step.at.plane,
            step.at.block, step.at.page, step.start, step.end,
            step.returnsData ? std::move(step.data) : PageBytes());
    }
    steps.clear();
    if (trace) {
        trace->flush();
    }
    return rows;
}

std::map<std::string, uint64_t>
Bench::geometry() const
{
    const AddressFormat &format = channel.wires().format;
    return {{"ways", channel.settings().ways},
            {"dies_per_way", channel.settings().dies},
            {"planes", shape().planes},
            {"blocks", shape().blocks},
            {"pages", shape().pages},
            {"page_size", shape().page_size},
            {"word_line_pages", shape().wordLinePages()},
            {"column_cycles", format.columnCycles},
            {"row_cycles", format.rowCycles}};
}

Readings
Bench::readings()
{
    Readings all;
    channel.readAll(all, "");
    return all;
}

void
Bench::resetStats()
{
    channel.resetAll();
}

} // namespace gemflash
