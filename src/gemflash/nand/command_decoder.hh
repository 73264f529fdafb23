#pragma once

#include "gemflash/nand/array_control.hh"
#include "gemflash/nand/page_registers.hh"

namespace gemflash
{

/**
 * A die's ONFI commands. It refuses one that breaks the protocol, gathers the
 * planes and pages of a multi-plane or one-shot operation, and then starts
 * that in the array. `now` is when a command takes effect. Data pointers may
 * be null.
 */
class CommandDecoder
{
  public:
    using Feature = std::array<uint8_t, 4>;

    CommandDecoder(const DieSettings &die, ArrayControl &control);

    /** 00h, then the mode's opcode. */
    Violation read(Time now, PageAddress at, uint32_t column, ReadMode mode);
    /** The plane that such a read would have to itself, or NoIndex. */
    uint32_t ownPlaneOf(PageAddress at, ReadMode mode) const
    {
        return settings.independent_planes && gathered.empty() &&
                       (mode == ReadMode::Go || mode == ReadMode::Partial)
                   ? at.plane
                   : NoIndex;
    }
    /** 31h alone: a cache read of the pages after those last read. */
    Violation readCacheNext(Time now);
    /** 3Fh. */
    Violation readCacheEnd(Time now);
    /** 06h-E0h; or 05h-E0h, with the selected plane. */
    Violation selectOutput(Time now, uint32_t plane, uint32_t column);
    Violation dataOut(Time now, uint32_t bytes, uint8_t *into);

    /** 80h; or for copyback 85h, which keeps what the register holds. */
    Violation openProgram(Time now, PageAddress at, uint32_t column,
                          bool copyback, bool slc);
    /** 85h, within a program. */
    Violation changeWriteColumn(uint32_t column);
    Violation dataIn(uint32_t bytes, const uint8_t *from);
    Violation confirmProgram(Time now, ProgramMode mode);

    /** 60h, then D1h to queue the block or D0h to start. */
    Violation erase(Time now, PageAddress at, bool queue);
    Violation suspend(Time now);
    Violation resume(Time now);
    void reset(Time now);
    /** Stays busy for `time`, as for the parameter page or a feature. */
    Violation occupy(Time now, Time time);
    Feature &feature(uint8_t address) { return features[address]; }

    /** Refuses a command: sets FAIL, and drops what was gathered so far. */
    Violation refuse(Violation violation, PageAddress at);
    /** The address of the last command that was refused. */
    PageAddress refusedAt() const { return _refusedAt; }

    /** The status byte, for the whole die or for one plane. */
    uint8_t status(Time now, uint32_t plane = NoIndex) const
    {
        return array.status(now, plane) | (refused ? status::Fail : 0);
    }
    uint32_t selectedPlane() const { return registers.selectedPlane(); }
    /** Whether a program has its address and awaits data or its confirm. */
    bool programOpen() const { return open; }
    /** The page that the open program will write. */
    PageAddress programTarget() const { return target; }

    Log *log = nullptr;

  private:
    using Activity = ArrayControl::Activity;

    Violation gather(Activity kind, PageAddress at);
    void dropGathered();
    bool gathering() const { return gatheringFor != Activity::None; }

    bool lastWasRead() const;
    bool touchesSuspended(PageAddress at) const;
    Violation checkRead(Time now, PageAddress at, ReadMode mode,
                        uint32_t ownPlane) const;
    Time senseGathered(bool toCache, bool partial);
    void moveSensedToCache();

    Violation checkWordLines() const;
    Violation startProgram(Time now, bool cache);

    const DieSettings &settings;
    ArrayControl &array;
    CellArray &cells;
    PageRegisters registers;

    /** The operation that is being given, and its pages or blocks so far. */
    Activity gatheringFor = Activity::None;
    std::vector<PageAddress> gathered;
    /**
     * A one-shot program gives all its planes once for each page of the word
     * line. The present round starts at this index of `gathered`.
     */
    size_t roundStart = 0;
    bool open = false;
    bool slcProgram = false;
    PageAddress target;

    /** The pages or blocks of the last program or erase. */
    std::vector<PageAddress> written;
    /** The pages of the last read. */
    std::vector<PageAddress> sensed;

    bool refused = false;
    PageAddress _refusedAt;
    std::map<uint8_t, Feature> features;
};

} // namespace gemflash
