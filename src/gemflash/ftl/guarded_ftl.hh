#pragma once

#include "gemflash/ftl/ftl_type.hh"

namespace gemflash
{

/**
 * Stands guard before an extension's FTL. What that throws, and any report
 * that would upset its client, ends the run with an error that has `title`.
 */
std::unique_ptr<FtlType> guardedType(std::unique_ptr<FtlType> type,
                                     std::string title);

} // namespace gemflash
