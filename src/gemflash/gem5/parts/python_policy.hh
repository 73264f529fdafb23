#pragma once

#include "gemflash/ftl/victim_policy.hh"

namespace gem5::flash
{

/** The one that FlashController.py keeps for that controller, or null. */
std::shared_ptr<gemflash::VictimPolicy>
pythonVictimPolicy(const std::string &controller);

} // namespace gem5::flash
