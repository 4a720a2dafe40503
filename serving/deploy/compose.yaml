# TF Serving for a run's models. OUTPUT is the absolute path of the run's output folder:
#   OUTPUT=$PWD/runs/demo docker compose -f serving/deploy/compose.yaml up
services:
  serving:
    # Models of clozeflow 0.1.0 need 2.19.1: see docs/deploying.md.
    image: tensorflow/serving:2.20.0
    # The image's own entry point serves a single model.
    entrypoint: [tensorflow_model_server]
    command:
      - --port=8500
      - --rest_api_port=8501
      - --model_config_file=${OUTPUT}/serving/models.config
      - --grpc_max_threads=1024
      - --rest_api_num_threads=128
      - --enable_batching=true
      - --batching_parameters_file=${OUTPUT}/serving/batching.config
      - --monitoring_config_file=${OUTPUT}/serving/monitoring.config
      - --model_config_file_poll_wait_seconds=30
    volumes:
      # At the same path as on the host, because models.config holds absolute paths.
      - type: bind
        source: ${OUTPUT:?set OUTPUT to the absolute path of the output folder}/serving
        target: ${OUTPUT}/serving
        read_only: true
    ports:
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    healthcheck:
      # The image has no curl. The port opens once the models are loaded and warm.
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/8501"]
      interval: 10s
      start_period: 2m
    restart: unless-stopped

  # With `--profile monitoring`.
  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    configs:
      - source: prometheus
        target: /etc/prometheus/prometheus.yml
    ports:
      - 127.0.0.1:9090:9090

configs:
  prometheus:
    content: |
      scrape_configs:
        - job_name: clozeflow
          metrics_path: /monitoring/prometheus/metrics
          fallback_scrape_protocol: PrometheusText0.0.4
          static_configs:
            - targets: ["serving:8501"]
