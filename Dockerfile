# A Quintet worker. docs/reference/deployment.md says how to add the toolchains that your checks need.
FROM node:22.22.0-bookworm-slim AS base

FROM base AS build
WORKDIR /opt/quintet
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit
COPY tsconfig.json tsconfig.build.json ./
COPY scripts scripts
COPY src src
RUN npm run build

FROM base AS worker
# bubblewrap and socat make the sandboxes, and tini reaps the processes that they orphan.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends \
    bubblewrap ca-certificates curl git openssh-client procps socat tini \
  && rm -rf /var/lib/apt/lists/*

# Root owns the program, so that no agent can change it.
WORKDIR /opt/quintet
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts --no-audit --cache /tmp/npm && rm -rf /tmp/npm
# Claude Code and its SDK, which another install downloads on first use.
COPY --from=build /opt/quintet/node_modules/@anthropic-ai node_modules/@anthropic-ai
COPY bin bin
COPY demo demo
COPY deploy/gitconfig /etc/gitconfig
COPY --from=build /opt/quintet/dist dist
RUN chmod +x bin/quintet.js && ln -s /opt/quintet/bin/quintet.js /usr/local/bin/quintet

# Runs inherit these. NODE_ENV=production would have `npm ci` leave out a repository's test runner.
ENV HOME=/home/node \
  LANG=C.UTF-8 \
  QUINTET_HOME=/home/node/quintet \
  QUINTET_METRICS=0.0.0.0:9464 \
  QUINTET_HEALTH=0.0.0.0:9465
# The base image's `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /home/node
# All of HOME, because agents keep their conversations there.
VOLUME /home/node
EXPOSE 9464 9465

HEALTHCHECK --interval=10s --timeout=5s --start-period=90s \
  CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:${QUINTET_HEALTH##*:}/readyz"
ENTRYPOINT ["tini", "-s", "--", "quintet"]
CMD ["worker"]
