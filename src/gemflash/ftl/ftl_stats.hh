#pragma once

#include "gemflash/core/stats.hh"

namespace gemflash
{

struct FtlStats : StatGroup
{
    Counter hostUnits{this, "host_units", "Units programmed for the host"};
    Counter updatedUnits{this, "updated_units",
                         "Those that the host had written before in this run"};
    Counter movedUnits{this, "moved_units", "Units programmed by collection"};
    Counter paddedUnits{this, "padded_units", "Slots programmed with nothing"};
    Counter slcUnits{this, "slc_units", "Units written to the SLC cache"};
    Counter trimmedUnits{this, "trimmed_units", "Mapped units freed by trim"};
    Counter lostUnits{this, "lost_units",
                      "Units lost to an uncorrectable read inside the drive"};
    Counter parityUnits{this, "parity_units",
                        "Slots' worth of parity programmed"};
    Counter rebuiltReads{this, "rebuilt_reads",
                         "Failed reads that parity made good"};
    Counter deadDieOperations{this, "dead_die_operations",
                              "Operations that went to a die of failure.dies"};
    Counter longestStall{this, "longest_stall", StatUnit::Picosecond,
                         "The longest that a program waited for a free group"};
    Counter hostPageReads{this, "host_page_reads",
                          "Pages read for the host, or to modify a unit"};
    Counter programmedBytes{this, "programmed_bytes", StatUnit::Byte,
                            "All that was programmed"};
    Counter collections{this, "collections", "Groups emptied and erased"};
    Counter victimUnits{this, "victim_units",
                        "Valid units of those groups when they were chosen"};
    Counter backgroundCollections{this, "background_collections",
                                  "Those begun while the host was idle"};
    Counter folds{this, "folds", "Those that emptied the SLC cache"};
    Counter forcedMoves{
        this, "forced_moves",
        "Those done for failure, wear or reclaim, not for room"};
    Counter wearMoves{this, "wear_moves", "Cold groups marked to move"};
    Counter reclaims{this, "reclaims",
                     "Groups marked to move as they read badly"};
    Counter grownBadBlocks{this, "grown_bad_blocks",
                           "Blocks retired by failure or wear"};
    Counter mapHits{this, "map_hits", "Look-ups in a cached translation page"};
    Counter mapMisses{this, "map_misses", "Look-ups in an uncached one"};
    Counter mapReads{this, "map_reads", "Translation pages read"};
    Counter mapWrites{this, "map_writes", "Translation pages written"};
    Counter mapLinkReads{this, "map_link_reads",
                         "Translation pages fetched from the host's memory"};
    Counter mapLinkWrites{this, "map_link_writes",
                          "Translation pages stored in the host's memory"};

    /** Adds those of an FTL that maps units and allocates groups. */
    void deriveSpace(std::function<double()> validUnits,
                     std::function<double()> freeGroups,
                     std::function<double()> readOnly)
    {
        derive("valid_units", StatUnit::Count, "Units that are mapped",
               std::move(validUnits));
        derive("free_groups", StatUnit::Count, "Erased groups",
               std::move(freeGroups));
        derive("read_only", StatUnit::Count, "1 once spares have run out",
               std::move(readOnly));
    }
};

} // namespace gemflash
