#include "gemflash/controller/hardware/ecc.hh"

namespace gemflash
{
namespace
{

/**
 * Turns a random stream into the same fractions in [0, 1) as Boost would.
 * Boost's own conversion is slower, as it branches on the random top bit.
 */
struct Fractions
{
    using result_type = double;

    static constexpr double min() { return 0; }
    static constexpr double max() { return 1; }
    double operator()()
    {
        const uint64_t bits = stream();
        return double(uint32_t(bits >> 32)) * 0x1p-32 +
               double(uint32_t(bits)) * 0x1p-64;
    }

    Random stream;
};

} // namespace

Ecc::Ecc(const ControllerSettings &given, const Geometry &shape, uint64_t seed)
    : settings(given), geometry(shape), driveNoise(seed, Purpose::BitErrors),
      codewordBytes(given.ecc_codeword), pagesPerBlock(shape.pagesPerBlock),
      errors(given), code(given, shape.unitBytes),
      policy("retry.policy", given.retry_policy, given.texts()),
      remembers(given.ecc_type != "none" && given.retry_levels > 0 &&
                policy.ask<&RetryPolicy::remembers>()),
      decoders(given.ecc_type == "none" ? 0 : shape.channels,
               Servers(given.ecc_decoders)),
      additions(shape.dies), wrongBits(int(code.bits()), 0)
{
    policy.showStats(stats, "retry");
    stats.derive(
        "time.mean", StatUnit::Picosecond, "A decoder was busy, mean of all",
        [this] { return decoders.meanBusy() / settings.ecc_decoders; });
    stats.derive(
        "time.most", StatUnit::Picosecond, "The same, on the busiest channel",
        [this] { return decoders.mostBusy() / settings.ecc_decoders; });
}

uint32_t
Ecc::programmedAt(const FlashOp &op, const BlockState &block)
{
    if (block.programmedAt == 0) {
        for (const auto &[first, second] : additionsFor(op)) {
            if (first.block == op.at.block && first.plane == op.at.plane &&
                first.page <= op.at.page) {
                return second;
            }
        }
    }
    return block.programmedAt;
}

void
Ecc::programmed(Time now, const FlashOp &program, const BlockState &block)
{
    if (programmedAt(program, block) == 0) {
        additionsFor(program).push_back(
            {program.at, uint32_t(now / Second + 1)});
    }
}

double
Ecc::rawRate(Time now, const FlashOp &read, const BlockState &block)
{
    const uint32_t written = programmedAt(read, block);
    const uint64_t second = now / Second;
    const double age = written == 0 ? settings.retention + double(second)
                                    : double(second + 1 - written);
    const uint32_t readsPerPage = block.reads / pagesPerBlock;
    Memo &memo =
        memos[(block.erases + 7 * readsPerPage + 31 * written) % memos.size()];
    if (memo.erases != block.erases || memo.readsPerPage != readsPerPage ||
        memo.age != age) {
        memo = {block.erases, readsPerPage, age,
                errors.rate({double(block.erases), age / 86400,
                             double(readsPerPage)})};
    }
    return block.slc ? memo.rate * settings.slc_error_factor : memo.rate;
}

Time
Ecc::decode(Time now, FlashOp &read, const BlockState &block)
{
    const uint32_t attempt = read.retry;
    const double rate = code.errorRate(rawRate(now, read, block), attempt);
    if (rate != wrongBits.p()) {
        wrongBits = Binomial(int(code.bits()), rate);
    }
    // The same cells give the same errors until their stress changes.
    const uint64_t place = uint64_t(geometry.dieOf(read)) << 32 |
                           read.at.plane << 16 | read.at.page;
    const Random pageNoise =
        driveNoise.keyed(place, uint64_t(read.at.block) << 32 | block.erases);
    const bool first = read.failures == 0;
    const uint32_t count =
        first ? read.bytes / codewordBytes : undecoded[&read].size();
    Time end = now;
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t codeword =
            first ? read.column / codewordBytes + i : undecoded[&read][i];
        Fractions noise{
            pageNoise.keyed(codeword << 8 | code.levelOf(attempt))};
        const uint32_t wrong = rate > 0 ? wrongBits(noise) : 0;
        stats.rawErrors += first ? wrong : 0;
        end = std::max(end, decoders[read.channel].book(
                                now, code.decodeTime(wrong, attempt)));
        if (wrong > code.strength(attempt)) {
            stillWrong.push_back(codeword);
        }
    }
    if (first) {
        ++stats.reads;
        stats.codewords += count;
        stats.failedCodewords += stillWrong.size();
    }
    read.failed = !stillWrong.empty();
    if (read.failed) {
        undecoded[&read] = stillWrong;
        stillWrong.clear();
    }
    return end;
}

uint8_t
Ecc::checked(uint32_t level) const
{
    if (level > settings.retry_levels) {
        policy.refuse(format("level %u, but retry.levels is %u", level,
                             settings.retry_levels));
    }
    return level;
}

void
Ecc::chooseFirstLevel(FlashOp &read, const BlockState &block)
{
    read.retry =
        checked(policy.ask<&RetryPolicy::firstLevel>(attemptOf(read, block)));
}

uint32_t
Ecc::nextAttempt(const FlashOp &read, const BlockState &block)
{
    const uint32_t levels = settings.retry_levels;
    if (read.retry > levels) {
        return read.retry + 1;
    }
    const uint32_t level =
        read.failures > levels
            ? RetryPolicy::GiveUp
            : policy.ask<&RetryPolicy::nextLevel>(attemptOf(read, block));
    return level == RetryPolicy::GiveUp ? levels + 1 : checked(level);
}

bool
Ecc::retry(FlashOp &read, const BlockState &block)
{
    if (!read.failed) {
        if (remembers) {
            policy.ask<&RetryPolicy::decoded>(attemptOf(read, block));
        }
        return false;
    }
    ++read.failures;
    const uint32_t next = nextAttempt(read, block);
    if (next > code.lastAttempt()) {
        // The last failure began no retry.
        --read.failures;
        ++stats.lostReads;
        stats.lostCodewords += undecoded[&read].size();
        return false;
    }
    read.retry = next;
    ++(read.retry > settings.retry_levels ? stats.softReads : stats.retries);
    return true;
}

void
Ecc::resetStats()
{
    stats.reset();
    decoders.resetBusy();
}

} // namespace gemflash
