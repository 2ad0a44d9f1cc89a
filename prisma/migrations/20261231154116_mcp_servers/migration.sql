-- CreateTable
CREATE TABLE "McpServer" (
    "name" TEXT NOT NULL,
    "sealed" BYTEA NOT NULL,
    "tools" TEXT NOT NULL DEFAULT '[]',
    "renewingUntil" TIMESTAMPTZ(3),

    CONSTRAINT "McpServer_pkey" PRIMARY KEY ("name")
);
