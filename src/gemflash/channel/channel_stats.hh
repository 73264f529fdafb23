#pragma once

#include "gemflash/core/stats.hh"

namespace gemflash
{

struct ChannelStats : StatGroup
{
    static constexpr StatUnit Ps = StatUnit::Picosecond;
    Counter dataTime{this, "time.data", Ps, "Moving data"};
    Counter commandTime{this, "time.command", Ps,
                        "Commands, addresses and the protocol's waits"};
    Counter statusTime{this, "time.status", Ps, "Reading status"};
    Counter contention{this, "time.contention", Ps,
                       "Waits for the bus, summed over dies"};
    Counter unnoticed{this, "time.unnoticed", Ps,
                      "Ready but not yet noticed, summed over dies"};
    Counter bytesIn{this, "bytes_in", StatUnit::Byte, "Sent to dies"};
    Counter bytesOut{this, "bytes_out", StatUnit::Byte, "Read from dies"};
    Counter statusReads{this, "status_reads", "Status reads"};
    Counter sneaks{this, "sneaks", "Pauses of a data burst"};
    Counter sharedSenses{this, "shared_senses",
                         "Reads that found their page in a register"};
    Counter multiPlane{this, "multi_plane_commands",
                       "Reads, programs and erases of several planes"};
    Counter cacheReads{this, "cache_reads", "Cache read commands"};
    Counter cachePrograms{this, "cache_programs", "Cache program commands"};
    Counter copybacks{this, "copybacks", "Pages moved by copyback"};
};

} // namespace gemflash
