require "edition"(2)
