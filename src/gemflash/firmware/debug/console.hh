#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "gemflash/core/types.hh"

namespace gemflash::firmware
{

/** Spells out control characters, so that a text cannot steer a terminal. */
std::string printable(const std::string &text);

/** Where firmware prints: a file, or standard error. */
class Console
{
  public:
    explicit Console(const std::string &path);
    Console(const Console &) = delete;
    Console &operator=(const Console &) = delete;
    ~Console();

    /** A line gets the stamp of its first part. Never stands for the start. */
    void print(uint32_t core, Time when, const std::string &text);
    /** A line of the simulator's own. */
    void say(const std::string &line);

  private:
    FILE *file;
    /** By core. */
    std::vector<std::string> unfinished;
};

} // namespace gemflash::firmware
