name: nosograph

x-vllm: &vllm
  image: vllm/vllm-openai:v0.36.0
  profiles: [gpu]
  restart: unless-stopped
  ipc: host
  environment:
    VLLM_NO_USAGE_STATS: "1"
  volumes:
    - vllm-models:/root/.cache/huggingface
  networks: [models]
  deploy:
    resources:
      reservations:
        devices:
          - { driver: nvidia, count: 1, capabilities: [gpu] }
  healthcheck:
    test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
    start_period: 30m
    interval: 10s

services:
  neo4j:
    build: { context: .., dockerfile: docker/Dockerfile, target: neo4j }
    restart: unless-stopped
    depends_on:
      model-server: { condition: service_healthy }
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to 8 characters or more}
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_dbms_nosograph_server: model-server:7690
      NEO4J_dbms_nosograph_tls__certificate: /link/server.crt
      NEO4J_dbms_nosograph_token__file: /link/token
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - graph:/data
      - link:/link:ro
      - ./import:/import:ro

  model-server:
    build: { context: .., dockerfile: docker/Dockerfile, target: model-server }
    restart: unless-stopped
    environment:
      NOSOGRAPH_LLM_URL: ${LLM_URL:-}
      NOSOGRAPH_LLM_MODEL: ${LLM_MODEL:-}
      NOSOGRAPH_EMBEDDING_URL: ${EMBEDDING_URL:-}
      NOSOGRAPH_EMBEDDING_MODEL: ${EMBEDDING_MODEL:-}
    networks: [default, models]
    volumes:
      - home:/var/lib/nosograph
      - link:/var/lib/nosograph-link
      - ./sources:/var/lib/nosograph/sources:ro

  llm:
    <<: *vllm
    command: ["${LLM_MODEL:-}", --gpu-memory-utilization, "0.55"]

  embedder:
    <<: *vllm
    # One after the other, since each measures the GPU's free memory as it starts.
    depends_on:
      llm: { condition: service_healthy }
    command: ["${EMBEDDING_MODEL:-}", --runner, pooling, --max-model-len, "8192", --gpu-memory-utilization, "0.3"]

networks:
  models:

volumes:
  graph:
  home:
  link:
  vllm-models:
