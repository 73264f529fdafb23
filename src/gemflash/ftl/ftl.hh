#pragma once

#include <functional>
#include <optional>

#include "gemflash/core/log.hh"
#include "gemflash/ftl/ftl_stats.hh"
#include "gemflash/ftl/victim_policy.hh"
#include "gemflash/media/backend.hh"

namespace gemflash
{

struct StartOptions
{
    uint64_t seed = 1;
    /** "empty", "fill" or "steady". */
    std::string precondition = "fill";
    /** Carry a tag for every sector, and judge every read. */
    bool verify = false;
    /** A drive image to start from instead of `precondition`. */
    std::string image = {};
    /** Replaces the policy that ftl.gc names. */
    std::shared_ptr<VictimPolicy> victimPolicy = {};
    /** Called with the share of a steady start that is done; may throw. */
    std::function<void(double)> progress = {};
};

struct UnitWrite
{
    Unit unit;
    uint32_t token;
    /** Null unless in verify mode. */
    const Tag *tags;
    /** Its contents were lost, so reads of it must fail. */
    bool lost;
};

class FtlClient
{
  public:
    virtual ~FtlClient() = default;
    virtual void unitsRead(const FlashOp &read) = 0;
    /** False if a later write or trim means that it must not be published. */
    virtual bool isCurrent(uint32_t token) const = 0;
    /** If the program `failed`, the client must write the unit again. */
    virtual void unitWritten(uint32_t token, const FlashOp &program) = 0;
    /** Follows a program, new room, or the drive's turning read-only. */
    virtual void writesChanged() = 0;
};

/**
 * What the controller needs of an FTL. None of these calls reaches back into
 * the client, and nothing they start runs before dispatch().
 */
class Ftl : public TransactionSink
{
  public:
    virtual void precondition(const StartOptions &options) = 0;
    /** Only while not busy(). */
    virtual void visit(Archive &archive) = 0;
    /** Follows precondition(), or the loading of an image. */
    virtual void start(EventQueue &events) = 0;
    /** Only after start(), while held and quiet(). */
    virtual void visitCheckpoint(Archive &archive) = 0;

    /** Starts to bring what it keeps of the unit into the host's cache. */
    virtual void prefetch(Unit, bool /*forWrite*/) const {}
    /** About so many different units will be written. Saves only time. */
    virtual void expectWrites(uint64_t /*units*/) {}
    /** False if the unit is unmapped; then no unitsRead() follows. */
    virtual bool read(Unit unit, uint64_t token) = 0;
    /**
     * As read() for each unit until `end`, with nothing else before the next
     * dispatch. It returns the unit at which it stopped, which may be any.
     */
    virtual Unit readRun(Unit first, Unit /*end*/, uint64_t /*token*/)
    {
        return first;
    }
    /** Takes one program unit from the front, or less; 0 if out of room. */
    virtual size_t write(const UnitWrite *units, size_t count) = 0;
    virtual void trim(Unit unit) = 0;
    virtual void dispatch() = 0;

    virtual bool readOnly() const = 0;
    /** Outside the SLC cache. Empty if this FTL never retires one. */
    virtual std::optional<uint64_t> goodGroups() const { return {}; }
    /** Starts no more background work. */
    virtual void park() = 0;
    virtual bool busy() const = 0;
    /** While held, collection stops after the row that it is moving. */
    virtual void hold(bool held) = 0;
    /** No flash operation is under way, though collection may be held. */
    virtual bool quiet() const = 0;
    /** What is being waited for, to explain a stall. */
    virtual std::string describe() const = 0;

    FtlStats stats;
    Log *log = nullptr;
};

} // namespace gemflash
