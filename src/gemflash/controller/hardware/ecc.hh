#pragma once

#include <boost/random/binomial_distribution.hpp>
#include <unordered_map>

#include "gemflash/controller/hardware/bit_errors.hh"
#include "gemflash/controller/hardware/code.hh"
#include "gemflash/controller/hardware/servers.hh"
#include "gemflash/controller/retry_policy.hh"
#include "gemflash/core/random.hh"
#include "gemflash/media/backend.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

/**
 * The ECC decoders of every channel. They also draw the number of wrong bits
 * in each codeword.
 */
class Ecc
{
  public:
    Ecc(const ControllerSettings &given, const Geometry &shape, uint64_t seed);

    bool enabled() const { return !decoders.empty(); }
    Time encodeTime() const { return enabled() ? code.encodeTime() : 0; }

    /** If so, each read must pass chooseFirstLevel() before it is sent. */
    bool remembersLevels() const { return remembers; }
    void chooseFirstLevel(FlashOp &read, const BlockState &block);

    /**
     * Decodes what `read` brought from `block`, and returns when that ends.
     * Sets `failed` if some codeword is still wrong.
     */
    Time decode(Time now, FlashOp &read, const BlockState &block);
    /**
     * Call it after decode(). Returns true if the read failed and has another
     * attempt left; the read is then set up to be sent again.
     */
    bool retry(FlashOp &read, const BlockState &block);

    /**
     * Call it after each program. It notes when pages are added to a block
     * that was partly written before the run, as they are younger than the
     * rest.
     */
    void programmed(Time now, const FlashOp &program, const BlockState &block);

    void resetStats();
    void visit(Archive &archive)
    {
        archive(additions);
        if (archive.version() >= 2) {
            policy.visitState(archive);
        }
    }

    struct Stats : StatGroup
    {
        Counter reads{this, "reads", "Flash reads decoded, without retries"};
        Counter codewords{this, "codewords", "Codewords of those reads"};
        Counter rawErrors{this, "raw_errors", "Wrong bits in those codewords"};
        Counter failedCodewords{this, "failed_codewords",
                                "Those that the first read did not decode"};
        Counter retries{this, "retries", "Reads at another voltage"};
        Counter softReads{this, "soft_reads", "Reads for soft information"};
        Counter lostCodewords{this, "uncorrectable_codewords",
                              "Codewords that no attempt decoded"};
        Counter lostReads{this, "uncorrectable_reads",
                          "Flash reads with such a codeword"};
    } stats;

  private:
    /** A remembered raw bit error rate, with the stress that gave it. */
    struct Memo
    {
        uint32_t erases = NoIndex;
        uint32_t readsPerPage = 0;
        double age = 0;
        double rate = 0;
    };

    using Binomial = boost::random::binomial_distribution<int>;

    /** The pages from `first` on are younger than the rest of their block. */
    struct Addition
    {
        PageAddress first;
        uint32_t programmedAt;

        void visit(Archive &archive)
        {
            archive(first.plane, first.block, first.page, programmedAt);
        }
    };

    std::vector<Addition> &additionsFor(const FlashOp &op)
    {
        return additions[geometry.dieOf(op)];
    }
    /** As BlockState::programmedAt, for the page of `op`. */
    uint32_t programmedAt(const FlashOp &op, const BlockState &block);
    ReadAttempt attemptOf(const FlashOp &read, const BlockState &block) const
    {
        return {
            geometry.dieOf(read),  read.at,       block,
            settings.retry_levels, read.failures, code.levelOf(read.retry)};
    }
    uint8_t checked(uint32_t level) const;
    /** The attempt that follows a failed one, as Code numbers them. */
    uint32_t nextAttempt(const FlashOp &read, const BlockState &block);
    double rawRate(Time now, const FlashOp &read, const BlockState &block);

    const ControllerSettings &settings;
    const Geometry &geometry;
    Random driveNoise;
    Divisor codewordBytes;
    Divisor pagesPerBlock;
    BitErrors errors;
    Code code;
    Chosen<RetryPolicy> policy;
    bool remembers;
    /** The decoders, by channel. */
    ServerGroup decoders;
    /** The blocks that hold pages of two ages, by die. */
    std::vector<std::vector<Addition>> additions;
    /** Caches error rates, because the formula's pow() calls are slow. */
    std::array<Memo, 64> memos;
    /** The last read's distribution, kept because the next often shares it. */
    Binomial wrongBits;
    /** For each failed read: the codewords still wrong. */
    std::unordered_map<const FlashOp *, std::vector<uint32_t>> undecoded;
    /** decode()'s own such list, kept so that it need not allocate. */
    std::vector<uint32_t> stillWrong;
};

} // namespace gemflash
