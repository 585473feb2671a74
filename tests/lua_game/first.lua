require "edition"(1)
